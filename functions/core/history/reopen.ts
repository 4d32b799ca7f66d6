/** Manual retries and replays. */
import type { Connection } from "../config/connection.ts";
import { type Delivery, isFinished, isRetryable, isVoid, outcomeOf } from "../deliveries/delivery.ts";
import { launch, mayLackItsPlace } from "../deliveries/launch.ts";
import { move, settle } from "../deliveries/moves.ts";
import { targetOf } from "../deliveries/targets.ts";
import { reopened, retriedNow } from "../deliveries/transitions.ts";
import type { Target } from "../events/event.ts";
import { isBeingPruned } from "../events/pruning-store.ts";
import { BARRIERS, barrier, skipReason } from "../events/routing.ts";
import { readsBody } from "../events/rules/stored.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { BodyView, viewOf } from "../message/body-view.ts";
import type { Project } from "../project.ts";
import { isLeased } from "../work/lease.ts";

export interface Reopening {
  item: EventItem;
  /** An active one. */
  connection: Connection;
  jobId?: string;
  /** A retry also takes a delivery that was cancelled after a failed attempt. */
  takesCancelled?: boolean;
  /** Nothing is written. A delivery as the result then says only that it would have been reopened. */
  isDryRun?: boolean;
}

/** The delivery, or a sentence that says why it was left as it is. */
export type Reopened = Delivery | string;

const UNDER_WAY = "It is already on its way.";
const CANCELLED = "It was cancelled.";
const DELETED = "The connection is deleted.";
const PAST_RETENTION = "The event is past retention.";

/** Starts the retry policy afresh, for a delivery that is dead, or waiting after a failed attempt. */
export function retry(project: Project, reopening: Reopening): Promise<Reopened> {
  const { item, connection, jobId, takesCancelled } = reopening;
  return untilWritten(project, reopening, async (previous) => {
    if (!previous || outcomeOf(previous) !== "failed") return "Its latest attempt has not failed.";
    const barred = barrier(connection, eventOf(item));
    if (barred) return BARRIERS[barred];
    if (isLeased(previous, project.now())) return UNDER_WAY;
    const isCancelled = previous.status !== "dead" && (previous.status === "cancelled" || isVoid(previous, connection));
    if (isCancelled && !takesCancelled) return CANCELLED;
    if (previous.status === "dead" || isCancelled) {
      const target = targetOf(connection, eventOf(item), await viewFor(project, reopening));
      return reopen(project, reopening, previous, target, previous.run);
    }
    if (!isRetryable(previous)) return UNDER_WAY;
    return reopening.isDryRun ? previous : move(project, previous, retriedNow(previous, jobId, project.now()));
  });
}

/** Sends the event again under a new `webhook-id`. Not if it is under way, or is not for this connection. */
export async function replay(project: Project, reopening: Reopening): Promise<Reopened> {
  const { item, connection } = reopening;
  const event = eventOf(item);
  const view = await viewFor(project, reopening);
  if (event.sourceId !== connection.sourceId) return "The event is of another source than the connection.";
  const skipped = await skipReason(connection, event, view, { showsValues: false });
  if (skipped) return skipped;
  return untilWritten(project, reopening, async (previous) => {
    const isOver = !previous || isFinished(previous) || isVoid(previous, connection);
    if (!isOver || (previous && isLeased(previous, project.now()))) return UNDER_WAY;
    return reopen(project, reopening, previous, targetOf(connection, event, view), (previous?.run ?? 0) + 1);
  });
}

/** `write` gives undefined when it lost a race, and is then tried on what the winner left. */
async function untilWritten(
  project: Project,
  { item, connection, jobId, isDryRun }: Reopening,
  write: (previous: Delivery | undefined) => Promise<Reopened | undefined>,
): Promise<Reopened> {
  for (;;) {
    const previous = await project.deliveries.get({ eventId: item.sk, connectionId: connection.id });
    if (jobId && previous?.jobId === jobId) {
      if (mayLackItsPlace(previous)) await launch(project, [previous]);
      return previous;
    }
    const settled = previous && !isDryRun ? await settle(project, previous) : previous;
    const written = previous && !settled ? undefined : await write(settled);
    if (written) return written;
  }
}

async function reopen(
  project: Project,
  { item, connection, jobId, isDryRun }: Reopening,
  previous: Delivery | undefined,
  target: Target,
  run: number,
): Promise<Reopened | undefined> {
  const { deliveries, runtime } = project;
  if (await isBeingPruned(project, item.sk)) return PAST_RETENTION;
  const fresh = deliveries.unstarted(item, target);
  if (isDryRun) return fresh;
  const how = { run, position: runtime.ids.position(), jobId };
  const written = await deliveries.save(previous, reopened(previous, fresh, how, project.now()));
  if (!written) return undefined;
  const [isGone, isPruned] = await Promise.all([isDeletedNow(project, connection), isBeingPruned(project, item.sk)]);
  if (isGone || isPruned) {
    const canRestore = previous?.rev && (await project.events.get(item.sk));
    await (canRestore ? deliveries.save(written, previous) : deliveries.remove(written));
    return isGone ? DELETED : PAST_RETENTION;
  }
  await launch(project, [written]);
  return written;
}

/**
 * Asked after the delivery is written. A prune that retires the connection later finds the delivery. One that has
 * retired it already may have counted too early, so the connection is changed, which makes that prune keep it.
 */
async function isDeletedNow({ connections }: Project, { id }: Connection): Promise<boolean> {
  const current = await connections.get(id);
  return !current || (current.retiredAt !== undefined && !(await connections.noteReopened(id)));
}

/** Whether reopening a delivery on this connection has to fetch the event's body. */
export function needsBody({ rule, ordering }: Connection): boolean {
  return (rule && readsBody(rule)) || ordering?.key !== undefined;
}

async function viewFor(project: Project, { item, connection }: Reopening): Promise<BodyView> {
  if (!needsBody(connection)) return new BodyView(Buffer.alloc(0));
  const [source, body] = await Promise.all([project.sources.get(connection.sourceId), project.events.body(item)]);
  return viewOf(source ?? {}, { headers: eventOf(item).headers, body });
}
