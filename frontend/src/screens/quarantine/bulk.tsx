import type { ReactNode } from "react";
import { DialogButton } from "../../ui/action-button.tsx";
import { ShieldCheck, Trash2 } from "../../ui/icons.ts";
import { BulkDialog, type Selection } from "../jobs/bulk-dialog.tsx";

export function QuarantineActions(selection: Selection): ReactNode {
  const discard = (close: () => void): ReactNode => (
    <BulkDialog {...selection} type="discard" title="Discard requests" isDangerous close={close}>
      <p className="text-muted">They are deleted without being delivered. This cannot be undone.</p>
    </BulkDialog>
  );
  const release = (close: () => void): ReactNode => (
    <BulkDialog {...selection} type="release" title="Release requests" close={close}>
      <p className="text-muted">
        Each is checked with its source's present settings. Those that pass are delivered, oldest first, except for the
        provider's own retries, which become duplicates. The others stay here.
      </p>
    </BulkDialog>
  );
  return (
    <>
      <DialogButton dialog={discard}>
        <Trash2 />
        Discard
      </DialogButton>
      <DialogButton dialog={release}>
        <ShieldCheck />
        Release
      </DialogButton>
    </>
  );
}
