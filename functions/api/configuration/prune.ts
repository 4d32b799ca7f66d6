/**
 * Deletes the manager's records that its document no longer has, and never cancels a delivery. They
 * are first retired, so that no more events are owed to them (`core/admission/retirement.ts`). Each connection is then
 * deleted if it has nothing unfinished, and each end if no connection is left. The rest is kept for a later prune.
 */
import pMap from "p-map";
import { ADMISSION_TIME } from "../../core/admission/retirement.ts";
import type { Connection } from "../../core/config/connection.ts";
import type { Destination } from "../../core/config/destination.ts";
import type { Source } from "../../core/config/source.ts";
import { touched } from "../../core/config/updated-at.ts";
import { deleteConnectionIf, deleteEnd } from "../../core/deliveries/connection-changes.ts";
import { chunks } from "../../core/platform/item.ts";
import { withoutSuffix } from "./management.ts";
import { AT_ONCE, type Plan } from "./plan.ts";
import { plannedProject } from "./planned-project.ts";
import type { Change, Kept } from "./schema.ts";
import type { AnyRecord } from "./settings.ts";
import { reasonsToKeep } from "./unfinished.ts";

/** Each count has a time limit, which too many at once would reach. */
const COUNTED_AT_ONCE = 50;

/** For the difference between the clock that retires and the clocks that stamp events. */
const CLOCK_SKEW = 250;

const CHANGED = "It was retried or changed during the prune. A later prune deletes it.";

export interface Pruned {
  changes: Change[];
  kept: Kept[];
  complete: boolean;
}

export async function prune(plan: Plan): Promise<Pruned> {
  const { project, options } = plan;
  const result: Pruned = { changes: [], kept: [], complete: true };
  const subject = ({ kind, id, key = id }: AnyRecord): Omit<Kept, "reason"> => ({ kind, id, key: withoutSuffix(key) });
  const keep = (record: AnyRecord, reason: string): unknown => result.kept.push({ ...subject(record), reason });

  /** Only a call that has deleted something may stop, or one that spends its time on kept records would never end. */
  function mustStop(): boolean {
    if (result.changes.length > 0 && plan.isLate()) result.complete = false;
    return !result.complete;
  }

  /** `countedAt` is the revision that a connection had before its deliveries were counted. */
  async function remove(record: AnyRecord, countedAt?: string): Promise<void> {
    const { kind, id } = record;
    if (options.keeps?.(record)) return void keep(record, "It is retired, and a later prune deletes it.");
    if (!options.dry_run) {
      // Another apply may have brought it back, or taken it over.
      const now = await project[`${kind}s`].get(id);
      if (now?.manager !== plan.manager || !now.retiredAt) return;
      if (kind !== "connection") await deleteEnd(project, kind, id);
      else if (!(await deleteConnectionIf(project, id, ({ rev }) => rev === countedAt)))
        return void keep(record, CHANGED);
    }
    result.changes.push({ action: "delete", ...subject(record), fields: [] });
  }

  const connections = plan.pruned("connection");
  const ends = [...plan.pruned("source"), ...plan.pruned("destination")];
  const staying = ends.length > 0 ? await Array.fromAsync(plannedProject(plan).connections.all()) : [];
  const unused = ends.filter((end) => {
    const user = staying.find((each) => [each.sourceId, each.destinationId, each.replySourceId].includes(end.id));
    if (user) keep(end, `The connection ${user.key ?? user.id} still uses it.`);
    return !user;
  });
  if (!options.dry_run) await retire(plan, unused, connections);

  for (const some of chunks(connections, COUNTED_AT_ONCE)) {
    if (mustStop()) return result;
    const counted = await pMap(some, ({ id }) => project.connections.get(id), AT_ONCE);
    const reasons = await reasonsToKeep(project, some);
    const settle = (each: Connection, index: number): unknown =>
      reasons.has(each.id) ? keep(each, reasons.get(each.id) ?? "") : remove(each, counted[index]?.rev);
    await pMap(some, settle, AT_ONCE);
  }
  const deleted = new Set(result.changes.map(({ id }) => id));
  async function settleEnd(end: Source | Destination): Promise<void> {
    if (mustStop()) return;
    const stored = await (end.kind === "source"
      ? Array.fromAsync(project.connections.allOfSource(end.id))
      : project.connections.allOfDestination(end.id));
    // In a dry run, those that would have moved away or been deleted are still there.
    const user = stored.find(({ id }) => !deleted.has(id) && !(options.dry_run && plan.connections.get(id)));
    if (user) keep(end, `The connection ${withoutSuffix(user.key ?? user.id)} still uses it.`);
    else await remove(end);
  }
  await pMap(unused, settleEnd, AT_ONCE);
  return result;
}

/** Sources go first, or they would accept events that are owed to nobody. */
async function retire(plan: Plan, ends: (Source | Destination)[], connections: Connection[]): Promise<void> {
  const { project } = plan;
  const retired = <T extends AnyRecord>(current: T): T | undefined =>
    current.retiredAt || current.manager !== plan.manager
      ? undefined
      : { ...current, retiredAt: project.now() + 1, updatedAt: touched(current, project.now()) };
  const working = ends.filter(({ retiredAt }) => !retiredAt);
  await pMap(working, async ({ kind, id }) => project[`${kind}s`].change(id, retired), AT_ONCE);
  // Nothing can be connected to a retired end, but a call that found it working may still be under way.
  if (connections.length === 0 && ends.length === 0) return;
  const active = connections.filter(({ retiredAt }) => !retiredAt);
  await pMap(active, ({ id }) => project.connections.change(id, retired), AT_ONCE);
  // Also if nothing was retired just now: an earlier run may have died before it told the caches.
  await project.cache.raiseVersion();
  await project.runtime.clock.sleep(ADMISSION_TIME + CLOCK_SKEW);
}
