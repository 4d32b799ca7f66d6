/**
 * A delivery is one event on one connection. While it is unfinished, something is always bound to come back to it,
 * should its wake-up or its worker be lost:
 *
 * - Until its first attempt has ended, the recount of its event's slice, which stays marked until then. This costs no
 *   write of its own. Such a delivery is called loose.
 * - While it waits for a retry, and during a later attempt, the sweeper, since it is in the due index.
 * - While it is parked in a lane, that lane's runner. The lane itself is in the due index while it is awake.
 *
 * `transitions.ts` lists the changes that a delivery can go through.
 */
import type { Connection } from "../config/connection.ts";
import type { Event, EventHead, EventStatus, Target } from "../events/event.ts";
import { barrier } from "../events/routing.ts";
import { bare } from "../platform/ids.ts";
import { isLeased, type Leasable } from "../work/lease.ts";
import { parseLane } from "./lane.ts";
import type { Latency } from "./latency.ts";

export const DELIVERY_STATUSES = [
  "pending",
  "held",
  "delivering",
  "succeeded",
  "dead",
  "cancelled",
  "errored",
] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

/** `own_reply`: the event is a bot's reply, and the connection was moved to that very bot. */
export const CANCEL_REASONS = ["disabled", "deleted", "tenant_changed", "own_reply", "transform", "manual"] as const;
export type CancelReason = (typeof CANCEL_REASONS)[number];

/** One that is unstarted has no item, and so no `rev`. It is made from a target in its event. */
export interface Delivery extends Leasable {
  kind: "delivery";
  eventId: string;
  connectionId: string;
  status: DeliveryStatus;
  cancelReason?: CancelReason;
  /** Where its latest attempt went. */
  destinationId?: string;
  /** The connection's epoch when this was opened. */
  epoch: number;
  /** Rises with each replay, which gives the request a new `webhook-id`. Zero is live traffic. */
  run: number;
  /** Its event is older than format 3, so its `webhook-id` is a digest alone. */
  opaqueId?: true;
  /** Attempts ever made. */
  attempts: number;
  /** Leases ever taken. It exceeds `attempts` if an attempt was cut off. */
  claims?: number;
  /** Attempts used of the retry policy. */
  tries: number;
  nextAttemptAt?: number;
  /** Its place in line, if it was reopened. Otherwise that is its event's arrival. */
  position?: string;
  /** The lane of its ordering key. */
  orderLane?: string;
  /** It is the head of that lane, which waits for it to finish. */
  hasTurn?: true;
  followsBatches?: Target["followsBatches"];
  parkedIn?: string;
  /** The latest attempt, packed if it is small enough to live here. */
  last?: { ok: boolean; packed?: Uint8Array };
  latency?: Latency;
  faults?: { count: number; since: number; latest: number };
  /** The bulk job that last reopened it, so that a resumed job does not reopen it twice. */
  jobId?: string;
  /** The job or the call that cancelled it by hand. If it was being sent then, that attempt may still finish it. */
  cancelledBy?: string;
  /** A listener pulls it. */
  pulled?: true;
}

export type DeliveryId = Pick<Delivery, "eventId" | "connectionId">;

export function isInHoldLane({ parkedIn }: Delivery): boolean {
  return parkedIn !== undefined && parseLane(parkedIn).type === "hold";
}

export function isFinished({ status }: Pick<Delivery, "status">): boolean {
  return status === "succeeded" || status === "dead" || status === "cancelled";
}

/** Whether only the mark on its event's slice would lead back to it, should its wake-up or its worker be lost. */
export function isLoose(delivery: Pick<Delivery, "status" | "due" | "parkedIn">): boolean {
  return !isFinished(delivery) && !delivery.due && !delivery.parkedIn;
}

/** Whether this bulk job has reopened or cancelled it. */
export function isChangedBy({ jobId, cancelledBy }: Delivery, id: string): boolean {
  return jobId === id || cancelledBy === id;
}

/** Whether it was cancelled by hand, or its connection deleted, disabled or given another tenant, since it was opened. */
export function isVoid(delivery: Delivery, connection: Connection | undefined): boolean {
  if (delivery.cancelledBy) return true;
  return !connection || connection.status === "disabled" || connection.epoch !== delivery.epoch;
}

/** Why a void delivery is cancelled. */
export function voidReason(delivery: Delivery, connection: Connection | undefined): CancelReason {
  if (delivery.cancelledBy) return "manual";
  if (!connection) return "deleted";
  return connection.tenantChanges?.includes(delivery.epoch) ? "tenant_changed" : "disabled";
}

/** Why an unfinished delivery must not be sent, if its connection has changed so since it was opened. */
export function cancelReasonOf(
  delivery: Delivery,
  connection: Connection | undefined,
  event: EventHead,
): CancelReason | undefined {
  if (!connection || isVoid(delivery, connection)) return voidReason(delivery, connection);
  return barrier(connection, event);
}

/** Dead, or waiting after a failed attempt. */
export function isRetryable(delivery: Delivery): boolean {
  const isWaiting = !isFinished(delivery) && delivery.status !== "delivering";
  return delivery.status === "dead" || (isWaiting && delivery.last?.ok === false);
}

export function positionOf(delivery: Delivery): string {
  return delivery.position ?? bare(delivery.eventId);
}

/** The delivery as people see it. A change to its connection shows at once, before a worker has been round. */
export function asShown(
  delivery: Delivery,
  connection: Connection | undefined,
  event: EventHead,
  now: number,
): Delivery {
  if (isFinished(delivery)) return delivery;
  if (isLeased(delivery, now)) return delivery.cancelledBy ? { ...delivery, cancelReason: "manual" } : delivery;
  const cancelReason = cancelReasonOf(delivery, connection, event);
  if (cancelReason) return { ...delivery, status: "cancelled", cancelReason };
  const isDue = delivery.status === "pending" && (delivery.nextAttemptAt ?? 0) <= now;
  return isDue && connection?.status === "paused" ? { ...delivery, status: "held" } : delivery;
}

/** A developer's laptop being offline says nothing about the gateway, so metrics leave a listener's deliveries out. */
export function isCounted({ pulled }: Pick<Delivery, "pulled">): boolean {
  return !pulled;
}

export function raisesAlert(delivery: Delivery): boolean {
  return delivery.status === "dead" && isCounted(delivery);
}

export const OUTCOMES = ["delivered", "failed", "pending"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** How a delivery counts in metrics: by its latest attempt, and not at all if it was cancelled before any. */
export function outcomeOf(delivery: Pick<Delivery, "status" | "last">): Outcome | undefined {
  if (delivery.last?.ok === false || delivery.status === "dead") return "failed";
  if (!isFinished(delivery)) return "pending";
  return delivery.last && "delivered";
}

/** `deliveries` carry their shown status. */
export function eventStatus(event: Event, deliveries: Delivery[]): EventStatus {
  if (event.batchSize !== undefined) return "split";
  const uncancelled = deliveries.filter(({ status }) => status !== "cancelled");
  const live = uncancelled.some(isCounted) ? uncancelled.filter(isCounted) : uncancelled;
  if (live.length === 0) return event.duplicateOf ? "duplicate" : "undelivered";
  if (live.every(({ status }) => status === "succeeded")) return "delivered";
  if (live.some((delivery) => outcomeOf(delivery) === "pending")) return "pending";
  return live.some(({ status }) => status === "succeeded") ? "partial" : "failed";
}

/** Whether an entry at `position` of an order or pull lane still stands for this delivery. */
export function waitsInOrder(delivery: Delivery, lane: string, position: string): boolean {
  return !isFinished(delivery) && delivery.orderLane === lane && positionOf(delivery) === position;
}
