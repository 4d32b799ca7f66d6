/**
 * Removing a destination from the app also removes the grant of its target, so whatever still waits for it would fail
 * until it is dead. Such a deployment is refused, and its rollback restores the grant. A rollback or a deletion cannot
 * be refused, so then the deliveries are held.
 */
import { targetAt } from "../../core/config/aws-target.ts";
import type { Connection } from "../../core/config/connection.ts";
import type { Destination } from "../../core/config/destination.ts";
import { withStatus } from "../../core/deliveries/connection-changes.ts";
import type { Project } from "../../core/project.ts";
import { obstacleTo } from "../../core/transports/aws/allowlist.ts";
import { dispatch } from "../../core/work/outbox.ts";
import { refusalOf } from "../configuration/plan.ts";
import type { AnyRecord } from "../configuration/settings.ts";
import { reasonsToKeep } from "../configuration/unfinished.ts";

const PROBLEM =
  "may still have deliveries to make, and would lose its grant. Keep its target, and call grantTarget on it until they have finished";

export async function requireGrantsKept(project: Project, manager: string, dropped: AnyRecord[]): Promise<void> {
  const problems: [field: string, problem: string][] = [];
  for (const destination of needingGrants(project, dropped)) {
    if (!(await isUngranted(project, destination))) continue;
    const isInUse = (await stillDelivering(project, manager, destination)).length > 0;
    if (isInUse) problems.push([`destinations.${destination.key}`, PROBLEM]);
  }
  if (problems.length > 0) throw refusalOf("validation_failed", problems);
}

/** It pauses as the breaker does, whose probes resume a connection by themselves once its target can be reached. */
export async function holdBacklogs(
  project: Project,
  manager: string,
  dropped: AnyRecord[],
  { isDelete }: { isDelete: boolean },
): Promise<void> {
  for (const destination of needingGrants(project, dropped)) {
    // During a Delete the stack's grants are still listed, and go next. An adopted record had a grant before the stack.
    const losesGrant = (isDelete && !destination.adopted) || (await isUngranted(project, destination));
    for (const { id } of losesGrant ? await stillDelivering(project, manager, destination) : []) {
      await project.watchlist.add(id);
      const paused = await project.connections.change(id, (current) =>
        current.status === "active" ? withStatus(project, current, "paused", "breaker") : undefined,
      );
      await dispatch(project, paused);
    }
  }
}

/** The destinations among these that have an AWS target, and neither a role nor keys of their own. */
function needingGrants(project: Project, records: AnyRecord[]): Destination[] {
  const destinations = records.filter((record) => record.kind === "destination");
  return destinations.filter(({ arn, secrets }) => arn && !project.open("destination", secrets).aws);
}

async function isUngranted(project: Project, { arn = "" }: Destination): Promise<boolean> {
  return (await obstacleTo(project, undefined, targetAt(arn))) !== undefined;
}

async function stillDelivering(project: Project, manager: string, { id }: Destination): Promise<Connection[]> {
  const connections = await project.connections.allOfDestination(id);
  const unfinished = await reasonsToKeep(project, connections);
  // Another's connection is not retired, and goes on taking events.
  return connections.filter((each) => each.manager !== manager || unfinished.has(each.id));
}
