/**
 * Removing a destination from the app also removes the grant of its target, so whatever still waits for it would fail
 * until it is dead. Such a deployment is refused, and its rollback restores the grant.
 */
import { targetAt } from "../../core/config/aws-target.ts";
import type { Project } from "../../core/project.ts";
import { obstacleTo } from "../../core/transports/aws/allowlist.ts";
import { refusalOf } from "../configuration/plan.ts";
import type { AnyRecord } from "../configuration/settings.ts";
import { reasonsToKeep } from "../configuration/unfinished.ts";

const PROBLEM =
  "may still have deliveries to make, and would lose its grant. Keep its target, and call grantTarget on it until they have finished";

export async function requireGrantsKept(project: Project, manager: string, dropped: AnyRecord[]): Promise<void> {
  const problems: [field: string, problem: string][] = [];
  for (const record of dropped) {
    if (record.kind !== "destination" || !record.arn || project.open("destination", record.secrets).aws) continue;
    if (!(await obstacleTo(project, undefined, targetAt(record.arn)))) continue;
    const connections = await project.connections.allOfDestination(record.id);
    // Another's connection is not retired, and goes on taking events.
    const isInUse =
      connections.some((each) => each.manager !== manager) || (await reasonsToKeep(project, connections)).size > 0;
    if (isInUse) problems.push([`destinations.${record.key}`, PROBLEM]);
  }
  if (problems.length > 0) throw refusalOf("validation_failed", problems);
}
