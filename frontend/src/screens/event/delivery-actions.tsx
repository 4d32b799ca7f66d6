import type { ReactNode } from "react";
import { isFinished } from "../../api/deliveries.ts";
import { path } from "../../api/routes.ts";
import type { Connection, Delivery, EventDetail } from "../../api/types.ts";
import { ActionButton, ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { Ban, Repeat2, RotateCw } from "../../ui/icons.ts";
import { useWorkspace } from "../../workspace/workspace.ts";
import { destinationName } from "../events/status.tsx";

export interface DeliveryEnds {
  event: EventDetail;
  /** Absent if it has been deleted. */
  connection?: Connection;
}

export function RetryButton({ event, connection }: DeliveryEnds): ReactNode {
  const { api, canEdit } = useWorkspace();
  if (!canEdit || connection?.status !== "active") return null;
  const retry = (): Promise<unknown> =>
    api.send("POST", path("/events/{id}/retries", event.id), { connection_id: connection.id });
  return (
    <ActionButton run={retry} done="Retry queued.">
      <RotateCw />
      Retry now
    </ActionButton>
  );
}

export function ReplayButton({ event, connection }: DeliveryEnds): ReactNode {
  const { api, canEdit } = useWorkspace();
  if (!canEdit || connection?.status !== "active" || connection.tenant !== event.tenant) return null;
  const body = { event_id: event.id, connection_id: connection.id };
  async function replay(): Promise<void> {
    const { job } = await api.send("POST", "/events/bulk_replay", body);
    if (job.state === "done" && job.enqueued === 0) {
      throw new Error(`Nothing was sent. ${job.skipped[0]?.reason ?? "The event is past retention."}`);
    }
  }
  return (
    <DialogButton
      kind="quiet"
      dialog={(close) => (
        <FormDialog
          title={`Replay to ${connection.destination_name}?`}
          submit="Replay event"
          done="Replay queued."
          run={replay}
          close={close}
        >
          <p className="text-muted">
            It is sent with a new <code>webhook-id</code> and <code>X-Hookrail-Replay: true</code>, if the connection's
            rule matches it today.
          </p>
        </FormDialog>
      )}
    >
      <Repeat2 />
      Replay
    </DialogButton>
  );
}

export function CancelButton({ event, delivery }: { event: EventDetail; delivery: Delivery }): ReactNode {
  const { api, canEdit } = useWorkspace();
  if (!canEdit || delivery.cancel_reason || isFinished(delivery)) return null;
  return (
    <ConfirmButton
      kind="quiet"
      question={`Cancel the delivery to ${destinationName(delivery)}?`}
      consequence="No further attempt is made. A request that is being sent still arrives. The event stays, and can be replayed."
      confirm="Cancel delivery"
      run={() =>
        api.send("POST", path("/events/{id}/cancellations", event.id), { connection_id: delivery.connection_id })
      }
    >
      <Ban />
      Give up
    </ConfirmButton>
  );
}
