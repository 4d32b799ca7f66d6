import { type ReactNode, useState } from "react";
import type { Backlog, Connection } from "../../api/types.ts";
import { capitalised } from "../../text/labels.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { backlogText, useBacklog } from "./backlog.tsx";
import { changeStatus } from "./status-change.ts";

const STATES = {
  paused: "A resume sends held deliveries one at a time, oldest first.",
  in_order: "Held deliveries are going out one at a time, oldest first.",
  parallel: "Held deliveries are going out in parallel.",
};

/** Counting reads every delivery, so a long backlog is counted less often. */
const recountAfter = (backlog: Backlog | undefined): number => 10_000 + 10 * (backlog?.count ?? 0);

export function BacklogNotice({ connection }: { connection: Connection }): ReactNode {
  const { canEdit } = useWorkspace();
  const { id, ordering, listener } = connection;
  const state = connection.status === "paused" ? "paused" : connection.draining;
  const { data } = useBacklog(id, { enabled: state !== null, every: recountAfter });
  if (!state || !data?.oldest_at) return null;
  const canHurry = canEdit && state !== "parallel" && !listener;
  return (
    <Notice
      tone="info"
      title={capitalised(backlogText(data))}
      action={
        canHurry && (
          <DialogButton dialog={(close) => <ParallelDialog connection={connection} close={close} />}>
            {labelFor(connection)}
          </DialogButton>
        )
      }
    >
      Waiting since <Time at={data.oldest_at} />. {ordering ? "Each ordering key keeps its order." : STATES[state]}
    </Notice>
  );
}

const labelFor = ({ status }: Connection): string => (status === "paused" ? "Resume in parallel" : "Send in parallel");

function ParallelDialog({ connection, close }: { connection: Connection; close(): void }): ReactNode {
  const { api } = useWorkspace();
  // As it was when the person decided, so that a colleague's pause since then is noticed and not lifted.
  const [shown] = useState(connection);
  return (
    <FormDialog
      title="Send the backlog in parallel?"
      submit={labelFor(shown)}
      run={() => changeStatus(api, shown, "parallel")}
      done="Held deliveries are going out in parallel."
      close={close}
    >
      <p className="text-muted">
        {shown.ordering ? "Each ordering key keeps its order." : "Events can arrive out of order."} The receiver gets up
        to 100 requests at once, within its rate limit and its max concurrency.
      </p>
    </FormDialog>
  );
}
