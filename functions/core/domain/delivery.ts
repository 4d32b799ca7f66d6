/**
 * A delivery is one event on one connection. While it is unfinished, something must be bound to come back to it:
 * either it is in the due index, or it is parked in a lane. Every write keeps that true.
 */
import { sha256 } from "../runtime/vault.ts";
import type { Item } from "../store/item.ts";
import type { Event, EventStatus } from "./event.ts";
import type { Headers } from "./headers.ts";
import { bare } from "./ids.ts";
import { parseLane } from "./lane.ts";
import type { Latency } from "./latency.ts";
import type { Connection } from "./model.ts";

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

export interface Delivery extends Item {
  kind: "delivery";
  eventId: string;
  connectionId: string;
  status: DeliveryStatus;
  /** The connection's epoch when this was opened. */
  epoch: number;
  /** Rises with each replay, which gives the request a new `webhook-id`. Zero is live traffic. */
  run: number;
  /** Attempts ever made. */
  attempts: number;
  /** Claims ever taken. It exceeds `attempts` if an attempt was cut off. */
  claims?: number;
  /** Attempts used of the retry policy. */
  tries: number;
  nextAttemptAt?: number;
  /** Names the worker whose attempt is under way. Only it may record the outcome. */
  leaseId?: string;
  leaseUntil?: number;
  /** Its place in line, if it was reopened. Otherwise that is its event's arrival. */
  position?: string;
  /** The lane of its ordering key. */
  orderLane?: string;
  /** That lane has let it go, and waits for it to finish. */
  hasTurn?: true;
  parkedIn?: string;
  /** The latest attempt, packed if it is small enough to live here. */
  last?: { ok: boolean; packed?: Uint8Array };
  latency?: Latency;
  faults?: { count: number; since: number; latest: number };
  /** The bulk job that last reopened it, so that a resumed job does not reopen it twice. */
  jobId?: string;
  /** A listener pulls it. It counts in no metric. */
  pulled?: true;
}

export const ERROR_CODES = [
  "http_error",
  "timeout",
  "dns_lookup_failed",
  "connection_failed",
  "tls_failed",
  "blocked_address",
  "transformation_failed",
  "refetch_failed",
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A destination's failure: an outcome to record, never an exception. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

export interface Attempt {
  number: number;
  status: "succeeded" | "failed" | "dead";
  destinationId: string;
  at: number;
  /** Absent when nothing was sent. */
  durationMs?: number;
  replay?: true;
  probe?: true;
  /** As sent, with the destination's own header values masked. */
  requestHeaders: Headers;
  responseStatus?: number;
  responseBody?: string;
  failure?: Failure;
  /** What a transform returned as headers. */
  transformedHeaders?: Headers;
  /** The body that was sent, one character a byte, if it differs from the event's. */
  sentBody?: string;
  /** Credentials of the request that the reply echoed. They are masked for viewers. */
  secrets?: string[];
}

/** What making an attempt yields. The rest follows from its delivery. */
export type AttemptDetails = Omit<Attempt, "number" | "status" | "destinationId">;

export function isInHoldLane({ parkedIn }: Delivery): boolean {
  return parkedIn !== undefined && parseLane(parkedIn).type === "hold";
}

export function isFinished({ status }: Pick<Delivery, "status">): boolean {
  return status === "succeeded" || status === "dead" || status === "cancelled";
}

export function isLeased(delivery: Delivery, now: number): boolean {
  return delivery.status === "delivering" && (delivery.leaseUntil ?? 0) > now;
}

/** Whether its connection was deleted or disabled since it was opened. */
export function isVoid(delivery: Delivery, connection: Connection | undefined): boolean {
  return !connection || connection.status === "disabled" || connection.epoch !== delivery.epoch;
}

/** Dead, or waiting after a failed attempt. */
export function isRetryable(delivery: Delivery): boolean {
  const isWaiting = !isFinished(delivery) && delivery.status !== "delivering";
  return delivery.status === "dead" || (isWaiting && delivery.last?.ok === false);
}

export function positionOf(delivery: Delivery): string {
  return delivery.position ?? bare(delivery.eventId);
}

export function webhookId({ eventId, connectionId, run }: Delivery): string {
  return `msg_${Buffer.from(sha256(`${eventId}${connectionId}${run}`), "base64url").toString("hex", 0, 14)}`;
}

/** The status that people see. Pausing, disabling and deleting show at once, before a worker has been round. */
export function shownStatus(delivery: Delivery, connection: Connection | undefined, now: number): DeliveryStatus {
  if (isFinished(delivery) || isLeased(delivery, now)) return delivery.status;
  if (isVoid(delivery, connection)) return "cancelled";
  const isDue = delivery.status === "pending" && (delivery.nextAttemptAt ?? 0) <= now;
  return isDue && connection?.status === "paused" ? "held" : delivery.status;
}

/** How a delivery counts in metrics: by its latest attempt, and not at all if it was cancelled before any. */
export function outcomeOf(delivery: Pick<Delivery, "status" | "last">): "delivered" | "failed" | "pending" | undefined {
  if (delivery.last?.ok === false || delivery.status === "dead") return "failed";
  if (!isFinished(delivery)) return "pending";
  return delivery.last && "delivered";
}

/** `deliveries` carry their shown status. */
export function eventStatus(event: Event, deliveries: Delivery[]): EventStatus {
  const uncancelled = deliveries.filter(({ status }) => status !== "cancelled");
  // A developer's laptop being offline says nothing about an event that also has real destinations.
  const live = uncancelled.every(({ pulled }) => pulled) ? uncancelled : uncancelled.filter(({ pulled }) => !pulled);
  if (live.length === 0) return event.duplicateOf ? "duplicate" : "undelivered";
  if (live.every(({ status }) => status === "succeeded")) return "delivered";
  if (live.some((delivery) => outcomeOf(delivery) === "pending")) return "pending";
  return live.some(({ status }) => status === "succeeded") ? "partial" : "failed";
}

/** Whether an entry at `position` of an order or pull lane still stands for this delivery. */
export function waitsInOrder(delivery: Delivery, lane: string, position: string): boolean {
  return !isFinished(delivery) && delivery.orderLane === lane && positionOf(delivery) === position;
}
