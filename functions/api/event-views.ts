/** Events, deliveries and attempts as the API shows them. */
import { isUtf8 } from "node:buffer";
import type { Context } from "hono";
import type { z } from "zod";
import { type Delivery, isRetryable, webhookId } from "../core/domain/delivery.ts";
import { REDACTED, redact } from "../core/domain/headers.ts";
import type { RequestHead } from "../core/domain/model.ts";
import { found } from "../core/domain/refusal.ts";
import { maskSecrets } from "../core/domain/token-mask.ts";
import { type ShownEvent, show } from "../core/flow/search.ts";
import { isoTime } from "../core/runtime/clock.ts";
import type { ListedAttempt } from "../core/store/attempts.ts";
import type { EventItem } from "../core/store/events.ts";
import { isProvisional } from "../core/store/intake.ts";
import type { Project } from "../core/store/project.ts";
import type { ProjectRole } from "./access.ts";
import { masked } from "./masking.ts";
import { MAX_REPLY_SIZE, replySize } from "./paging.ts";
import type * as Schema from "./schemas/events.ts";

export async function findEvent(project: Project, id: string): Promise<ShownEvent> {
  const entry = await project.events.entry(id);
  return show(project, found(isProvisional(entry?.intake) ? undefined : entry, "Event"));
}

export function presentRequest(
  request: RequestHead & { id: string; sourceId: string; size: number; receivedAt: number },
): Omit<z.output<typeof Schema.Quarantined>, "reason"> {
  return {
    id: request.id,
    source_id: request.sourceId,
    http_method: request.method,
    path: request.path,
    query_string: request.query,
    headers: request.headers,
    size: request.size,
    received_at: isoTime(request.receivedAt),
  };
}

export function presentEvent({ event, status }: ShownEvent): z.output<typeof Schema.Event> {
  return {
    ...presentRequest(event),
    type: event.type ?? null,
    tenant: event.tenant ?? null,
    test: event.test === true,
    duplicate: event.duplicateOf !== undefined,
    duplicate_of: event.duplicateOf ?? null,
    status,
  };
}

/** The body of an event or a quarantined request, as this role may see it. */
export function bodyFor(
  role: ProjectRole,
  { events }: Project,
  item: Pick<EventItem, "body" | "secrets">,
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

export function presentDelivery(delivery: Delivery): z.output<typeof Schema.Delivery> {
  const { status, nextAttemptAt } = delivery;
  const isWaiting = (status === "pending" || status === "errored") && nextAttemptAt !== undefined;
  return {
    connection_id: delivery.connectionId,
    status,
    next_attempt_at: isWaiting ? isoTime(nextAttemptAt) : null,
    attempts: delivery.attempts,
    retryable: isRetryable(delivery),
    replay: delivery.run > 0,
    webhook_id: webhookId(delivery),
  };
}

/** `inEvent` are the secrets in the event's own body. */
export function presentAttempt(
  role: ProjectRole,
  attempt: ListedAttempt,
  inEvent: string[],
): z.output<typeof Schema.Attempt> {
  const { requestHeaders, transformedHeaders, failure } = attempt;
  const isViewer = role === "viewer";
  const secrets = isViewer ? [...inEvent, ...(attempt.secrets ?? [])] : [];
  const scrubbed = (text: string | undefined): string | null =>
    text === undefined ? null : maskSecrets(secrets, text);
  const hidden = isViewer ? Object.keys(transformedHeaders ?? {}).map((name) => name.toLowerCase()) : [];
  // A transform or a chat format can cut or encode a secret, so that no mask would find it.
  const sentBody = isViewer && inEvent.length > 0 && attempt.sentBody ? REDACTED : attempt.sentBody;
  const sent = sentBody === undefined ? {} : presentBody(Buffer.from(sentBody, "latin1"));
  // What a transform throws can quote its code, or a secret in it.
  const isPrivate = isViewer && failure?.code === "transformation_failed";
  return {
    connection_id: attempt.connectionId,
    destination_id: attempt.destinationId,
    attempt_number: attempt.number,
    status: attempt.status,
    request_headers: redact(requestHeaders, hidden),
    response_status: attempt.responseStatus ?? null,
    response_body: scrubbed(attempt.responseBody),
    error: isPrivate ? "TransformationError: an editor can see the details." : scrubbed(failure?.message),
    error_code: failure?.code ?? null,
    duration_ms: attempt.durationMs ?? 0,
    attempted_at: isoTime(attempt.at),
    replay: attempt.replay === true,
    probe: attempt.probe === true,
    transformed_headers: transformedHeaders ? (isViewer ? masked(transformedHeaders) : transformedHeaders) : null,
    transformed_body: scrubbed(sent.body),
    transformed_body_base64: sent.body_base64,
  };
}
