import type { Route } from "../config/connection.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import type { Event } from "../events/event.ts";
import type { EventItem } from "../events/store.ts";
import type { Exchange } from "../http/send.ts";
import type { Headers } from "../message/headers.ts";
import type { Envelope } from "../payload/envelope.ts";

/** The message has gone to someone who will report its outcome later, under the same lease. */
export const HANDED_OVER = "handed over";

/** One way of getting a prepared message to a destination. The engine does everything else. */
export interface Transport {
  /** Whether a failure is retried, counts towards its connection's health, and shows in the operator's metrics. */
  isSupervised: boolean;
  /** In milliseconds, if a refetch may not take the destination's whole timeout. */
  longestPreparation?: number;
  /** A destination's failure is an outcome. Only a fault of ours is thrown. */
  send(envelope: Envelope, limits: Limits): Promise<Sent | typeof HANDED_OVER>;
}

/** `requestHeaders` is what the attempt records as sent, where that is not the envelope's headers. */
type Sent = Exchange & { requestHeaders?: Headers };

/** The delivery that a transport is chosen for. */
export interface DeliveryContext {
  delivery: Delivery;
  item: EventItem;
  event: Event;
  route: Route;
}

export interface Limits {
  deadline: AbortSignal;
  /** Throws if the message must no longer leave. Call it at the last moment, since connecting can outlast a lease. */
  beforeSending(): void;
}
