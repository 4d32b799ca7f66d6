/** What the admin app and the portal both need to follow one event's deliveries. */
import type { Delivery } from "./types.ts";

export function isFinished({ status }: Pick<Delivery, "status">): boolean {
  return status === "succeeded" || status === "dead" || status === "cancelled";
}
