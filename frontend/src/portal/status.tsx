/** Statuses in a tenant's words. */
import type { ReactNode } from "react";
import type { Endpoint, TenantDelivery, TenantEvent } from "../api/types.ts";
import { type Look, StatusBadge } from "../ui/badge.tsx";

export const EVENT_LOOKS: Record<TenantEvent["status"], Look> = {
  delivered: ["Delivered", "good"],
  pending: ["Pending", "neutral"],
  partial: ["Partly failed", "warn"],
  failed: ["Failed", "bad"],
  undelivered: ["Not sent", "neutral"],
};

const DELIVERY_LOOKS: Record<TenantDelivery["status"], Look> = {
  succeeded: ["Delivered", "good"],
  pending: ["Pending", "neutral"],
  delivering: ["Sending", "neutral"],
  held: ["Waiting", "warn"],
  dead: ["Failed", "bad"],
  errored: ["Delayed", "warn"],
  cancelled: ["Cancelled", "neutral"],
};

const RETRYING: Look = ["Retrying", "warn"];

function isRetrying({ status, attempts, next_attempt_at }: TenantDelivery): boolean {
  return status === "pending" && attempts > 0 && next_attempt_at !== null;
}

export function DeliveryStatus({ delivery }: { delivery: TenantDelivery }): ReactNode {
  return <StatusBadge look={isRetrying(delivery) ? RETRYING : DELIVERY_LOOKS[delivery.status]} />;
}

export function EventStatus({ event }: { event: TenantEvent }): ReactNode {
  return <StatusBadge look={event.deliveries.some(isRetrying) ? RETRYING : EVENT_LOOKS[event.status]} />;
}

export function EndpointStatus({ endpoint }: { endpoint: Endpoint }): ReactNode {
  return <StatusBadge look={lookOf(endpoint)} />;
}

function lookOf({ status, stopped_by, unhealthy_since }: Endpoint): Look {
  if (status === "disabled") return ["Disabled", "neutral"];
  if (stopped_by === "failures") return ["Paused after failures", "bad"];
  if (status === "paused") return ["Paused", "warn"];
  return unhealthy_since ? ["Failing", "bad"] : ["Active", "good"];
}

/** An endpoint that the application manages may not show its address. */
export function addressOf(endpoint: Endpoint | undefined): string {
  return endpoint?.url ?? "Managed endpoint";
}

export function typesOf({ event_types }: Endpoint): string {
  return event_types?.join(", ") ?? "All events";
}
