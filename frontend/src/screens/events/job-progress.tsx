import type { ReactNode } from "react";
import { path } from "../../api/client.ts";
import { useRead } from "../../api/reads.ts";
import type { Job } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

const STATES = {
  running: ["running", "info"],
  done: ["finished", "good"],
  failed: ["failed", "bad"],
  cancelled: ["stopped", "neutral"],
} as const;

export function JobProgress({ id }: { id: string }): ReactNode {
  const { api, canEdit } = useWorkspace();
  const route = path`/jobs/${id}`;
  const query = useRead<{ job: Job }>(route, { every: (reply) => reply?.job.state === "running" && 1000 });
  const stop = canEdit && <ActionButton run={() => api.send("DELETE", route)}>Stop</ActionButton>;
  const dismiss = (
    <ButtonLink to="." search={(search) => ({ ...search, job: undefined })} replace>
      Dismiss
    </ButtonLink>
  );
  return (
    <Loaded query={query}>
      {({ job }) => (
        <Notice
          role="status"
          tone={STATES[job.state][1]}
          title={`${job.type === "replay" ? "Replay" : "Retry"} ${STATES[job.state][0]}: ${count(job.enqueued, "delivery", "deliveries")} queued`}
          action={job.state === "running" ? stop : dismiss}
        >
          {job.error && `${job.error} `}
          {job.state !== "done" && job.reached && (
            <>
              It has been through the events up to <Time at={job.reached} />.{" "}
            </>
          )}
          {job.state === "running" && "It goes on if you leave this page."}
          {job.state === "cancelled" && "What was queued is still sent."}
        </Notice>
      )}
    </Loaded>
  );
}
