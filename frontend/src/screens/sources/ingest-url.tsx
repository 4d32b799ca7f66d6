import { type ReactNode, useState } from "react";
import { path } from "../../api/routes.ts";
import type { Source } from "../../api/types.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { Fact } from "../../ui/facts.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { GracePeriod } from "../../ui/grace-period.tsx";
import { RefreshCw } from "../../ui/icons.ts";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

export function IngestUrlFacts({ source }: { source: Source }): ReactNode {
  const { url, previous_url_expires_at: graceEnd } = source;
  return (
    <>
      <Fact label="Ingest URL" otherwise="Only editors see it.">
        {url && (
          <div className="flex flex-wrap items-center gap-x-2">
            <div className="min-w-0 grow basis-64">
              <Copyable text={url} what="ingest URL" />
            </div>
            <DialogButton kind="quiet" dialog={(close) => <RotationDialog source={source} close={close} />}>
              <RefreshCw />
              Rotate
            </DialogButton>
          </div>
        )}
      </Fact>
      <Fact label="Previous URL">
        {graceEnd && (
          <>
            Works until <Time at={graceEnd} format="full" />
          </>
        )}
      </Fact>
    </>
  );
}

function RotationDialog({ source, close }: { source: Source; close(): void }): ReactNode {
  const { api } = useWorkspace();
  const [grace, setGrace] = useState("0");
  return (
    <FormDialog
      title={`Give ${source.name} a new URL?`}
      submit="Rotate URL"
      done="Give the new URL to the sender."
      isDangerous
      close={close}
      run={() => api.send("POST", path("/sources/{id}/token/rotation", source.id), { grace_seconds: Number(grace) })}
    >
      <p className="text-muted">
        Its events and connections stay. Once the old URL has stopped, requests to it get 404 and are not kept.
      </p>
      <GracePeriod name="grace_seconds" of="URL" value={grace} onChange={setGrace} />
    </FormDialog>
  );
}
