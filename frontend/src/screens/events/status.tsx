import type { ReactNode } from "react";
import type { Delivery, Event } from "../../api/types.ts";
import { deletedName } from "../../text/names.ts";
import { Badge, type Look, StatusBadge } from "../../ui/badge.tsx";
import type { Option } from "../../ui/fields.tsx";

type Looks<Status extends string> = Record<Status, Look>;

const EVENT: Looks<Event["status"]> = {
  delivered: ["Delivered", "good"],
  pending: ["Pending", "info"],
  partial: ["Partial", "warn"],
  failed: ["Failed", "bad"],
  undelivered: ["Undelivered", "neutral"],
  duplicate: ["Duplicate", "neutral"],
  split: ["Split", "neutral"],
};

const DELIVERY: Looks<Delivery["status"]> = {
  succeeded: ["Succeeded", "good"],
  pending: ["Pending", "info"],
  delivering: ["Delivering", "info"],
  held: ["Held", "warn"],
  dead: ["Dead", "bad"],
  errored: ["Errored", "bad"],
  cancelled: ["Cancelled", "neutral"],
};

const optionsOf = (looks: Looks<string>): Option[] => Object.entries(looks).map(([value, [label]]) => [value, label]);

export const EVENT_STATUSES = optionsOf(EVENT);
export const DELIVERY_STATUSES = optionsOf(DELIVERY);

export function EventStatus({ event }: { event: Event }): ReactNode {
  return <StatusBadge look={EVENT[event.status]} />;
}

/** Badges beside the status. A duplicate that was replayed gets the status of its deliveries, so it needs a badge too. */
export function EventMarks({ event }: { event: Event }): ReactNode {
  return (
    <>
      {event.duplicate && event.status !== "duplicate" && <Badge>Duplicate</Badge>}
      {event.test && <Badge>Test</Badge>}
      {event.released_at && (
        <span className="flex max-md:hidden">
          <Badge>Released</Badge>
        </span>
      )}
    </>
  );
}

export function DeliveryStatus({ delivery }: { delivery: Delivery }): ReactNode {
  if (delivery.status === "pending" && delivery.retryable) return <Badge tone="warn">Retrying</Badge>;
  return <StatusBadge look={DELIVERY[delivery.status]} />;
}

/** The destination that the delivery was sent to. Its connection may have been moved to another since. */
export function destinationName({
  destination_name: name,
  destination_id: id,
  connection_id: connectionId,
}: Delivery): string {
  return name ?? (id ? deletedName("destination", id) : deletedName("connection", connectionId));
}

export function eventTitle(event: Event): string {
  return event.type ?? `${event.http_method} ${event.path}`;
}
