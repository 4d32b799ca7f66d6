/**
 * Keeps pruning and replays from undoing each other. Without it, the pruner could see that an event's deliveries are
 * finished, a replay could then reopen one, and the pruner would delete the event under it.
 *
 * The pruner writes a mark on the project, and only then reads deliveries. A replay or a retry writes its delivery,
 * then reads the mark, and withdraws if the mark covers its event. So at least one of the two sees the other: a replay
 * that came first spares its event, and a later one is skipped.
 */
import { timeOf } from "../platform/ids.ts";
import type { Item } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import { Events } from "./store.ts";

/** Exists while a project's events are being pruned. */
export interface PruningMark extends Item {
  kind: "pruning";
  /** Events that arrived before this may be removed at any moment. */
  before: number;
  /** The last event of the page whose deletion has begun. */
  through?: string;
}

export function pruningMark(scope: Scope): Promise<PruningMark | undefined> {
  return scope.table.get<PruningMark>(scope.key("pruning"));
}

/** The mark is read first: a pruning that ends between the two reads has removed the event by then. */
export async function isBeingPruned(scope: Scope, eventId: string): Promise<boolean> {
  const mark = await pruningMark(scope);
  return (mark !== undefined && timeOf(eventId) < mark.before) || !(await new Events(scope).get(eventId));
}

export async function markPruning(scope: Scope, before: number): Promise<void> {
  const key = scope.key("pruning");
  await scope.table.mutate<PruningMark>(key, (mark) =>
    mark?.before === before ? undefined : { ...key, kind: "pruning", before },
  );
}

/** False if another worker has ended this pruning, and then nothing may be deleted. */
export async function commitPruning(scope: Scope, before: number, last: string): Promise<boolean> {
  const committed = await scope.table.mutate<PruningMark>(scope.key("pruning"), (mark) =>
    mark?.before === before ? { ...mark, through: last > (mark.through ?? "") ? last : mark.through } : undefined,
  );
  return committed !== undefined;
}

export async function unmarkPruning(scope: Scope, before: number): Promise<void> {
  await scope.table.remove(scope.key("pruning"), "#before = :before", { ":before": before });
}
