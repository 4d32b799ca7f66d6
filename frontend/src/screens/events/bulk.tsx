import { type ReactNode, useState } from "react";
import { fieldError } from "../../api/errors.ts";
import type { Connection } from "../../api/types.ts";
import { connectionName } from "../../text/names.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { Ban, Eraser, Repeat2, RotateCw } from "../../ui/icons.ts";
import { Picker } from "../../ui/picker.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { BulkDialog, hasFilter, type Selection } from "../jobs/bulk-dialog.tsx";

export const ERASED_WITH_IT =
  "Duplicates, bots' replies and the body of an item's batch go too, and unfinished deliveries are cancelled. This cannot be stopped or undone.";

export function EventActions(selection: Selection): ReactNode {
  const { isAdmin } = useWorkspace();
  return (
    <>
      <RetryAllButton {...selection} />
      <DialogButton dialog={(close) => <ReplayDialog {...selection} close={close} />}>
        <Repeat2 />
        Replay
      </DialogButton>
      <CancelAllButton {...selection} />
      {isAdmin && (selection.ticks || hasFilter(selection.filters)) && <EraseAllButton {...selection} />}
    </>
  );
}

export function RetryAllButton(selection: Selection): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <BulkDialog {...selection} type="retry" title="Retry failed deliveries" close={close}>
      <p className="text-muted">
        {selection.filters.outcome
          ? "Each delivery whose latest attempt failed is tried again now, even if it has been cancelled since."
          : "Each delivery that is dead, or waiting after a failure, is tried again now."}{" "}
        Connections that are not active are skipped.
      </p>
    </BulkDialog>
  );
  return (
    <DialogButton dialog={dialog}>
      <RotateCw />
      Retry failed
    </DialogButton>
  );
}

function CancelAllButton(selection: Selection): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <BulkDialog {...selection} type="cancel" title="Cancel unfinished deliveries" isDangerous close={close}>
      <p className="text-muted">
        Each delivery that is pending, held or waiting for a retry is cancelled. A request that is being sent still
        arrives. The events stay, and can be replayed.
      </p>
    </BulkDialog>
  );
  return (
    <DialogButton dialog={dialog}>
      <Ban />
      Cancel unfinished
    </DialogButton>
  );
}

function EraseAllButton(selection: Selection): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <BulkDialog {...selection} type="erase" title="Erase events" isDangerous close={close}>
      <p className="text-muted">Their bodies, headers and attempts are deleted. {ERASED_WITH_IT}</p>
    </BulkDialog>
  );
  return (
    <DialogButton dialog={dialog}>
      <Eraser />
      Erase
    </DialogButton>
  );
}

function ReplayDialog({ close, ...selection }: Selection & { close(): void }): ReactNode {
  const { filters } = selection;
  const [connectionId, setConnectionId] = useState(filters.on_connection ?? "");
  return (
    <BulkDialog
      {...selection}
      type="replay"
      title="Replay events"
      fields={{ connection_id: connectionId }}
      obstacle={connectionId ? undefined : fieldError("connection_id", "choose the connection that gets the events")}
      close={close}
    >
      <p className="text-muted">
        The events of the connection's source are sent again, even those that it already has. Those that its rule does
        not match, or that are still on their way to it, are skipped.
      </p>
      <Picker
        kind="connection"
        filter={{ source_id: filters.source_id }}
        textOf={targetText}
        name="connection_id"
        label="Replay to"
        blank="Choose a connection"
        hint="It must be active."
        value={connectionId}
        onChange={setConnectionId}
      />
    </BulkDialog>
  );
}

function targetText(connection: Connection): string {
  return connectionName(connection) + (connection.status === "active" ? "" : ` (${connection.status})`);
}
