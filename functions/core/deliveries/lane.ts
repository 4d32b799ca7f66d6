/**
 * Backlogs wait in the table, never in a queue. A lane is such a backlog: a sorted list of deliveries, which one worker
 * at a time, its runner, works through (`engine/lanes/`). There are four types:
 *
 * - `hold`, for each paused connection. After a resume its runner sends in order of arrival, one at a time or many at
 *   once. Under the breaker, it sends the probes.
 * - `order`, for each ordering key. Its runner lets the head go, and sleeps until that has finished.
 * - `pace`, for each destination that is over a limit or over its share of a worker. It also takes the heads of a
 *   resumed connection's keys. Its runner sends many at once, and sleeps until one ends.
 * - `pull`, for each listener. Its runner only cancels, since the listener takes deliveries through the API.
 *
 * Each lane is one message group of the FIFO queue.
 */
import type { Connection } from "../config/connection.ts";
import { sha256 } from "../platform/vault.ts";

export type LaneType = "hold" | "order" | "pull" | "pace";

/** A connection's lanes belong to one epoch, so nothing new waits behind what a disable cancelled. */
type Epoch = Pick<Connection, "id" | "epoch">;

export function holdLane({ id, epoch }: Epoch): string {
  return `hold:${id}:${epoch}`;
}

export function pullLane({ id, epoch }: Epoch): string {
  return `pull:${id}:${epoch}`;
}

export function orderLane({ id, epoch }: Epoch, keyValue: string | undefined): string {
  return `order:${id}:${epoch}:${keyValue === undefined ? "" : sha256(keyValue).slice(0, 16)}`;
}

/** Whether its deliveries leave one at a time, through an order or a pull lane. */
export function keepsOrder({ ordering, pulled }: Connection): boolean {
  return Boolean(ordering || pulled);
}

export function paceLane(destinationId: string): string {
  return `pace:${destinationId}`;
}

/** The owner is a connection's id, or for `pace` a destination's. */
export function parseLane(lane: string): { type: LaneType; ownerId: string; epoch: number } {
  const [type, ownerId = "", epoch] = lane.split(":");
  return { type: type as LaneType, ownerId, epoch: Number(epoch) };
}
