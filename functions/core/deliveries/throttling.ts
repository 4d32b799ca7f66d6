/** Keeps a destination's requests within its `max_concurrency` and its `Retry-After`. See `work/throttle.ts`. */
import type { Destination } from "../config/destination.ts";
import { HOUR, MINUTE, SECOND } from "../platform/clock.ts";
import { randomToken } from "../platform/ids.ts";
import { bestEffort } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { LEASE } from "../work/lease.ts";
import {
  holderOf,
  nextExpiry,
  nextInLine,
  permitsFor,
  type Throttle,
  type Ticket,
  waitersAhead,
} from "../work/throttle.ts";
import { holdLane, paceLane } from "./lane.ts";

/** How many requests may start now. If none, `until` is the latest time at which to look again. */
export interface Room {
  count: number;
  until: number;
  /** See `holdEndedAt`. */
  holdEndedAt?: number;
}

export interface Permit extends AsyncDisposable {
  /** A request that starts later could outlast the permit. */
  startBy: number;
}

/** A permit lasts for this and the destination's timeout. The request must start in the first half. */
const SLACK = LEASE;

/** For how long after a hold its backlog is sent with care. A lane's wake-up can itself be a minute late. */
const AFTERMATH = 2 * MINUTE;

const NEEDS_NO_PERMIT: Permit = { startBy: Infinity, async [Symbol.asyncDispose]() {} };

/** If not, its throttle is never read. */
export function isThrottled(destination: Destination, now: number): boolean {
  return destination.maxConcurrency !== undefined || wasHeldLately(destination, now);
}

function wasHeldLately({ checkHoldUntil = 0 }: Destination, now: number): boolean {
  return checkHoldUntil > now;
}

/** Undefined unless it is held now. */
export async function heldUntil(project: Project, destination: Destination): Promise<number | undefined> {
  if (!wasHeldLately(destination, project.now())) return undefined;
  const { heldUntil: until = 0 } = await project.throttles.get(destination.id);
  return until > project.now() ? until : undefined;
}

/**
 * Workers learn from their cached configuration that there may be a hold. That note lasts an hour longer than the hold,
 * so however many requests are refused, the cache is emptied about once an hour.
 */
export async function holdDestination(project: Project, destination: Destination, until: number): Promise<void> {
  await project.throttles.hold(destination.id, until);
  if (!wasHeldLately(destination, until)) await project.destinations.noteHold(destination.id, until, until + HOUR);
}

/** Wakes the lanes even if no hold was left to lift, so that repeating a call which died half way completes it. */
export async function liftHold(project: Project, destinationId: string, callId: string): Promise<void> {
  await project.throttles.lift(destinationId, callId);
  await applyNewLimits(project, destinationId);
  const connections = await project.connections.allOfDestination(destinationId);
  const withBacklog = connections.filter(({ drain, paused }) => drain || paused?.reason === "breaker");
  await Promise.all(withBacklog.map((connection) => project.lanes.wake(holdLane(connection), { urgent: true })));
}

export async function throttleOf(project: Project, destination: Destination): Promise<Throttle> {
  return isThrottled(destination, project.now()) ? project.throttles.get(destination.id) : {};
}

/** Undefined unless a hold has only just ended. */
export function holdEndedAt({ heldUntil = 0 }: Throttle, now: number): number | undefined {
  return heldUntil <= now && now < heldUntil + AFTERMATH ? heldUntil : undefined;
}

/** Whether a request could start. `lane` is where its delivery waits, if anywhere. */
export function allows(
  throttle: Throttle,
  { maxConcurrency = Infinity }: Destination,
  now: number,
  lane?: string,
): boolean {
  return (throttle.heldUntil ?? 0) <= now && permitsFor(throttle, maxConcurrency, now, lane) > 0;
}

/** Undefined if the request must wait. Dispose of the permit once the request has ended. */
export async function takePermit(
  project: Project,
  destination: Destination,
  lane?: string,
  runnerId = "-",
): Promise<Permit | undefined> {
  const { id, maxConcurrency: limit } = destination;
  const throttle = await throttleOf(project, destination);
  const now = project.now();
  if (!allows(throttle, destination, now, lane)) return undefined;
  if (limit === undefined) return NEEDS_NO_PERMIT;
  const permit: Ticket = `${now + lifetime(destination)} ${runnerId} ${randomToken(6)}`;
  const most = limit - waitersAhead(throttle, lane, now);
  if (!(await project.throttles.take(id, throttle, permit, most, lane))) return undefined;
  return {
    startBy: now + SLACK / 2,
    [Symbol.asyncDispose]: () => bestEffort(project.runtime, giveBack(project, id, permit)),
  };
}

async function giveBack(project: Project, destinationId: string, permit: Ticket): Promise<void> {
  const lane = nextInLine(await project.throttles.giveBack(destinationId, permit), project.now());
  if (lane) await project.lanes.wake(lane, { urgent: true });
}

/**
 * The room for a lane whose runner has `open` deliveries under way. If others hold the permits that it needs, the lane
 * joins the line, and is woken when one is its own.
 */
export async function roomForLane(
  project: Project,
  destination: Destination,
  lane: string,
  { runnerId, open = 0 }: { runnerId?: string; open?: number } = {},
): Promise<Room> {
  const { id, maxConcurrency: limit = Infinity } = destination;
  if (open >= limit) return { count: 0, until: Infinity };
  let throttle = await throttleOf(project, destination);
  const now = project.now();
  if (throttle.heldUntil && throttle.heldUntil > now) return { count: 0, until: throttle.heldUntil };

  const count = (): number => permitsFor(throttle, limit, now, lane, runnerId) - open;
  // Counted again from what the write returns, since a permit that came back just before it woke nobody.
  if (count() <= 0) throttle = await project.throttles.wait(id, throttle, lane, limit, now + lifetime(destination));
  return { count: count(), until: nextExpiry(throttle, now), holdEndedAt: holdEndedAt(throttle, now) };
}

/** After a change that gives the lanes more room, or may leave one with no use for its place. The rest join again. */
export async function wakeWaitingLanes(project: Project, destinationId: string): Promise<void> {
  const lanes = await project.throttles.emptyLine(destinationId);
  await Promise.all(lanes.map((lane) => project.lanes.wake(lane, { urgent: true })));
}

/** For a lane whose delivery turns out to need no request. Its place in the line would keep a permit from the others. */
export async function giveUpPlace(project: Project, destination: Destination, lane?: string): Promise<void> {
  if (!lane || destination.maxConcurrency === undefined) return;
  const { waiters = [] } = await project.throttles.get(destination.id);
  if ([...waiters].some((ticket) => holderOf(ticket) === lane)) await wakeWaitingLanes(project, destination.id);
}

/** A backlog that is waiting under the old limits should not wait that long. */
export async function applyNewLimits(project: Project, destinationId: string): Promise<void> {
  await wakeWaitingLanes(project, destinationId);
  await project.lanes.wake(paceLane(destinationId), { urgent: true });
}

function lifetime({ timeoutSeconds }: Destination): number {
  return timeoutSeconds * SECOND + SLACK;
}
