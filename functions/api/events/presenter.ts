/** Events and deliveries as the API shows them. */

import { isUtf8 } from "node:buffer";
import type { Context } from "hono";
import type { z } from "zod";
import { type Delivery, isFinished, isRetryable } from "../../core/deliveries/delivery.ts";
import { webhookId } from "../../core/deliveries/webhook-id.ts";
import type { EventItem } from "../../core/events/store.ts";
import { type ShownEvent, show } from "../../core/history/shown.ts";
import { utf8Content } from "../../core/message/charset.ts";
import { hasControls } from "../../core/message/formats/limits.ts";
import { type Headers, headersForViewers } from "../../core/message/headers.ts";
import { inflated } from "../../core/message/inflate.ts";
import type { RequestHead } from "../../core/message/request.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { unpackJson } from "../../core/platform/packing.ts";
import { found } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { MAX_REPLY_SIZE, replySize } from "../http/paging.ts";
import { timeOrNull } from "../http/times.ts";
import type { Quarantined } from "../quarantine/schema.ts";
import type * as Schema from "./schema.ts";

export const PREVIEW = { maxBodyBytes: 64 * 1024, characters: 120 };

export async function findEvent(project: Project, id: string): Promise<ShownEvent> {
  return show(project, found(await project.log.entry(id), "Event"));
}

export function presentRequest(
  role: ProjectRole,
  request: RequestHead & { id: string; sourceId: string; size: number; receivedAt: number },
): Omit<z.output<typeof Quarantined>, "reason"> {
  return {
    id: request.id,
    source_id: request.sourceId,
    http_method: request.method,
    path: request.path,
    query_string: request.query,
    headers: role === "viewer" ? headersForViewers(request.headers) : request.headers,
    size: request.size,
    received_at: isoTime(request.receivedAt),
  };
}

export function presentEvent(
  role: ProjectRole,
  { event, status }: Pick<ShownEvent, "event" | "status">,
): z.output<typeof Schema.Event> {
  return {
    ...presentRequest(role, event),
    released_at: timeOrNull(event.releasedAt),
    body_erased: event.bodyErased === true,
    type: event.type ?? null,
    types: event.types ?? (event.type === undefined ? [] : [event.type]),
    batch_size: event.batchSize ?? null,
    batch_id: event.batchId ?? null,
    tenant: event.tenant ?? null,
    test: event.test === true,
    duplicate: event.duplicateOf !== undefined,
    duplicate_of: event.duplicateOf ?? null,
    status,
  };
}

export async function presentListed(
  role: ProjectRole,
  project: Project,
  shown: ShownEvent,
): Promise<z.output<typeof Schema.ListedEvent>> {
  const preview = shown.event.type === undefined ? await previewFor(role, project, shown.item) : null;
  return { ...presentEvent(role, shown), body_preview: preview };
}

/** Only of a body that came with its item, so that a list makes no further call. */
export async function previewFor(
  role: ProjectRole,
  project: Project,
  item: Pick<EventItem, "body" | "packing" | "secrets" | "head" | "size">,
): Promise<string | null> {
  if (typeof item.body === "string" || item.size > PREVIEW.maxBodyBytes) return null;
  const { headers } = unpackJson<RequestHead>(item.head);
  const whole = smallText(await project.events.body(item), headers);
  // Masked before it is cut, because the start of a secret would not be recognised.
  const text = whole && role === "viewer" ? smallText(await bodyFor(role, project, item), headers) : whole;
  const line = text?.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line?.slice(0, PREVIEW.characters).replace(/\p{Surrogate}$/u, "") || null;
}

/** Undefined if it is binary, or still compressed because it would be too large. */
function smallText(body: Buffer, headers: Headers): string | undefined {
  const bytes = inflated(body, headers, PREVIEW.maxBodyBytes);
  const content = utf8Content(bytes, headers["content-type"]);
  // Any bytes can be decoded as Latin-1, so there only control characters tell binary from text.
  return isUtf8(content) && (isUtf8(bytes) || !hasControls(content)) ? content.toString() : undefined;
}

/** The body of an event or a quarantined request, as this role may see it. */
export function bodyFor(
  role: ProjectRole,
  { events }: Project,
  item: Pick<EventItem, "body" | "packing" | "secrets" | "head">,
): Promise<Buffer> {
  return role === "viewer" ? events.bodyForViewers(item) : events.body(item);
}

/** `beside` is the rest of the reply. If that leaves no room for the body, it can only be downloaded. */
export function presentBody(bytes: Buffer, beside: unknown = null): { body?: string; body_base64?: string } {
  const room = MAX_REPLY_SIZE - replySize(beside);
  const body = isUtf8(bytes) ? bytes.toString() : undefined;
  if (body !== undefined && replySize(body) <= room) return { body };
  return (bytes.length * 4) / 3 <= room ? { body_base64: bytes.toString("base64") } : {};
}

/** Never under the sender's own type: a browser must not run what a stranger posted. */
export function download(c: Context, id: string, bytes: Buffer): Response {
  return c.body(new Uint8Array(bytes), 200, {
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename="${id}.bin"`,
  });
}

/** `deliveries` carry their shown status. */
export async function presentDeliveries(
  project: Project,
  { event, deliveries }: Pick<ShownEvent, "event" | "deliveries">,
): Promise<z.output<typeof Schema.Delivery>[]> {
  async function destinationIdOf(delivery: Delivery): Promise<string | undefined> {
    const wasSent = isFinished(delivery) && delivery.attempts > 0;
    // The first release kept the destination only in the attempts.
    const last = wasSent
      ? (delivery.destinationId ?? (await project.attempts.latest(event, delivery))?.destinationId)
      : undefined;
    return last ?? (await project.connections.get(delivery.connectionId))?.destinationId;
  }

  return Promise.all(
    deliveries.map(async (delivery) => {
      const destinationId = await destinationIdOf(delivery);
      return {
        connection_id: delivery.connectionId,
        destination_id: destinationId ?? null,
        destination_name: (await project.destinations.get(destinationId ?? ""))?.name ?? null,
        ...presentProgress(delivery),
        cancel_reason: delivery.cancelReason ?? null,
      };
    }),
  );
}

/** The part of a delivery that its tenant sees too. */
export function presentProgress(
  delivery: Delivery,
): Pick<
  z.output<typeof Schema.Delivery>,
  "status" | "next_attempt_at" | "attempts" | "retryable" | "replay" | "webhook_id"
> {
  const { status, nextAttemptAt } = delivery;
  const isWaiting = (status === "pending" || status === "errored") && nextAttemptAt !== undefined;
  return {
    status,
    next_attempt_at: isWaiting ? isoTime(nextAttemptAt) : null,
    attempts: delivery.attempts,
    retryable: isRetryable(delivery),
    replay: delivery.run > 0,
    webhook_id: webhookId(delivery),
  };
}
