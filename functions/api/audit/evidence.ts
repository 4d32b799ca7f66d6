/** What the table shows once an action has been done. The ids are as the caller sent them. */
import { isId } from "../../core/platform/ids.ts";
import type { Project } from "../../core/project.ts";
import type { Evidence } from "../../core/team/audit/intent-store.ts";

export function retryEvidence(project: Project, eventId: string, connectionId: string, callId: string): Evidence[] {
  if (!isId("evt", eventId) || !isId("con", connectionId)) return [];
  const jobId = project.runtime.ids.short("job", callId);
  return [{ key: project.deliveries.key({ eventId, connectionId }), has: { jobId } }];
}

export function liftEvidence(project: Project, destinationId: string, callId: string): Evidence[] {
  return isId("dst", destinationId) ? [{ key: project.throttles.key(destinationId), has: { liftedBy: callId } }] : [];
}

export function stopEvidence(project: Project, jobId: string): Evidence[] {
  if (!isId("job", jobId)) return [];
  const key = project.key(jobId);
  return [
    { key, has: { stopping: true } },
    { key, has: { state: "cancelled" } },
  ];
}
