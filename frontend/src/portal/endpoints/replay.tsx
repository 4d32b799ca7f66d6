import { type ReactNode, useEffect, useState } from "react";
import { cache } from "../../api/cache.ts";
import { useApi } from "../../api/context.ts";
import { useDraft } from "../../api/draft.ts";
import { fieldError } from "../../api/errors.ts";
import { useRead } from "../../api/reads.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint, Replay, TenantDelivery } from "../../api/types.ts";
import { timeForAddress } from "../../text/time-filter.ts";
import { count } from "../../text/units.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Dialog, DialogEnd } from "../../ui/dialog.tsx";
import { Input } from "../../ui/fields.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { History } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { Failure } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";

const TITLE = "Replay events";

const WHICH = [
  ["dead", "Failed events", "Those that ran out of retries."],
  ["", "All events", "Also those that were delivered."],
] as const;

export function ReplayButton({ endpoint }: { endpoint: Endpoint }): ReactNode {
  return (
    <DialogButton dialog={(close) => <ReplayDialog id={endpoint.id} close={close} />}>
      <History />
      Replay
    </DialogButton>
  );
}

function ReplayDialog({ id, close }: { id: string; close(): void }): ReactNode {
  const api = useApi();
  const draft = useDraft({ from: yesterday(), delivery_status: "dead" });
  const [job, setJob] = useState<Replay>();
  if (job) return <Progress started={job} close={close} />;

  async function start(): Promise<void> {
    const from = timeForAddress(draft.values.from, "start");
    if (!from) throw fieldError("from", "needs a date and a time");
    const body = {
      from,
      delivery_status: (draft.values.delivery_status || undefined) as TenantDelivery["status"] | undefined,
    };
    setJob((await api.send("POST", tenantPath("/endpoints/{endpoint_id}/replay", id), body)).job);
  }
  return (
    <FormDialog title={TITLE} submit="Replay" staysOpen draft={{ ...draft, isDirty: false }} run={start} close={close}>
      <p className="text-muted">
        Sends past events to this endpoint again, each with a new <code>webhook-id</code>.
      </p>
      <ChoiceCards {...draft.bind("delivery_status")} label="Send" options={WHICH} />
      <Input {...draft.bind("from")} type="datetime-local" label="Since" hint="In your own time zone." />
    </FormDialog>
  );
}

function Progress({ started, close }: { started: Replay; close(): void }): ReactNode {
  const { data, error, refetch } = useRead(tenantPath("/jobs/{job_id}", started.id), {
    enabled: started.state === "running",
    every: (reply) => (reply?.job ?? started).state === "running" && 2000,
  });
  const { state, enqueued, reached, error: reason } = data?.job ?? started;
  // The list behind the dialog has changed since the replay began.
  useEffect(() => () => void cache.invalidateQueries(), []);
  const queued = `${count(enqueued, "event")} queued`;
  return (
    <Dialog title={TITLE} close={close}>
      {error && <Failure error={error} retry={refetch} />}
      {state === "running" && (
        <Notice role="status" tone="info" title={`${queued} so far`}>
          It goes on if you close this.
        </Notice>
      )}
      {state === "done" && (
        <Notice
          role="status"
          tone={enqueued > 0 ? "good" : "neutral"}
          title={enqueued > 0 ? queued : "No event matches"}
        />
      )}
      {(state === "failed" || state === "cancelled") && (
        <Notice role="alert" tone="bad" title={`The replay stopped early, with ${queued}`}>
          {reason}{" "}
          {reached && (
            <>
              It got as far as the events of <Time at={reached} />.
            </>
          )}
        </Notice>
      )}
      <DialogEnd close={close} />
    </Dialog>
  );
}

/** As a `datetime-local` field writes it. */
function yesterday(): string {
  const then = new Date(Date.now() - 86_400_000);
  return new Date(then.getTime() - then.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
