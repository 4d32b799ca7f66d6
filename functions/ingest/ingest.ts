/** From a provider's request to a stored event. */
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 as Result } from "aws-lambda";
import { ingestInlet } from "../core/admission/inlets.ts";
import { accept, authenticate, inbound } from "../core/admission/receive.ts";
import { MAX_BODY_BYTES } from "../core/message/body-view.ts";
import { damage, mayBeDamaged } from "../core/message/damage.ts";
import type { Headers } from "../core/message/headers.ts";
import { parseIngestToken, timeOf } from "../core/platform/ids.ts";
import type { Runtime } from "../core/platform/runtime.ts";
import { Project } from "../core/project.ts";
import { LOGIN_PRESETS, presetOf } from "../core/providers/catalogue.ts";
import { jsonReply } from "../core/providers/replies.ts";
import type { ProviderReply } from "../core/providers/types.ts";
import type { Verdict } from "../core/providers/verification.ts";
import { answerProbe } from "./probes.ts";
import { quarantine } from "./quarantine.ts";
import { readRequest } from "./request.ts";

/** A reply can hold text that a stranger or an editor chose, and locally it shares the admin app's origin. */
const INERT = { "x-content-type-options": "nosniff", "content-security-policy": "sandbox" };

const MAY_BE_DAMAGED =
  "The body holds U+FFFD, which API Gateway may have put in place of bytes that are not UTF-8. Release it if that is " +
  "acceptable. To avoid this, sign the body, escape the character, or send it as application/octet-stream.";

export async function ingest(runtime: Runtime, event: APIGatewayProxyEventV2): Promise<Result> {
  const startedAt = runtime.clock.now();
  const logged: Record<string, unknown> = {};
  let status = 503;
  try {
    const result = await receive(runtime, event, logged);
    status = result.statusCode ?? 200;
    // A web page may read the reply to what it has posted.
    return event.headers.origin
      ? { ...result, headers: { ...result.headers, "access-control-allow-origin": "*" } }
      : result;
  } finally {
    runtime.log.info("ingest", { status, ...logged, duration_ms: runtime.clock.now() - startedAt });
  }
}

async function receive(
  runtime: Runtime,
  event: APIGatewayProxyEventV2,
  logged: Record<string, unknown>,
): Promise<Result> {
  const { token, head, body } = readRequest(event);
  const unknown = (): Result => refusal(404, "not_found", "No source has this ingest URL.");

  const address = parseIngestToken(token);
  if (!address) return unknown();
  const project = new Project(runtime, address.projectId);
  const id = project.layout.newEventId();
  const inlet = await ingestInlet(project, address.sourceId, token, id);
  if (!inlet) return unknown();
  const { source, verification } = inlet;
  Object.assign(logged, { project_id: project.id, source_id: source.id, size: body.length });

  const probed = answerProbe(head);
  if (probed) return answer(probed);
  if (body.length > MAX_BODY_BYTES) {
    return refusal(413, "payload_too_large", `The body is above the limit of ${MAX_BODY_BYTES} bytes.`);
  }
  const request = inbound(project, head, body, timeOf(id));
  const damaged = damage(event, body.length);
  if (damaged) {
    const reason = `${damaged} Send text that is not UTF-8 as application/octet-stream.`;
    await quarantine(project, source, verification, request, { reason, damaged: true });
    return refusal(422, "damaged_body", reason);
  }

  const preset = presetOf(source.provider);
  const offer = preset?.offer?.(request);
  // Loaded only when needed, because it brings the audit log with it.
  const verdict = offer
    ? await (await import("./offered-secret.ts")).answerOffer(project, source, offer)
    : await confirmed(await authenticate(project, source, verification, request));
  if (verdict.outcome === "handshake") {
    logged.handshake = true;
    return answer(verdict.reply);
  }
  if (verdict.outcome === "refused") {
    const isKept = await quarantine(project, source, verification, request, { reason: verdict.reason });
    // It is in quarantine too, because a provider may give up soon: by default, SNS does after a minute.
    if (verdict.isTemporary) return refusal(503, "unavailable", verdict.reason);
    const required = preset?.refusalReply?.(request, isKept);
    if (required) return answer(required);
    const status = (isKept && preset?.finalRefusalStatus) || 401;
    return refusal(status, "unauthorized", verdict.reason, verdict.headers);
  }

  // A signature shows that a U+FFFD is the sender's own, and a named provider writes only valid UTF-8.
  const isTrusted = source.provider ? !LOGIN_PRESETS.includes(source.provider) : verdict.proof !== undefined;
  if (!isTrusted && !runtime.settings.isLocal && mayBeDamaged(event)) {
    await quarantine(project, source, verification, request, { reason: MAY_BE_DAMAGED });
    return refusal(422, "damaged_body", MAY_BE_DAMAGED);
  }

  await accept(project, id, inlet, { verification, request, verdict });
  logged.event_id = id;
  runtime.meter.record("EventsReceived");
  const own = source.reply && { ...source.reply, headers: { "content-type": source.reply.contentType } };
  return answer(own ?? verdict.reply ?? jsonReply(200, { id }), { "x-hookrail-event-id": id });
}

async function confirmed(verdict: Verdict): Promise<Verdict> {
  const reason = verdict.outcome === "handshake" && (await verdict.confirm?.());
  return reason ? { outcome: "refused", reason, isTemporary: true } : verdict;
}

export function refusal(status: number, code: string, message: string, headers?: Headers): Result {
  return answer(jsonReply(status, { error: { code, message } }), headers);
}

function answer({ status, headers, body = "" }: ProviderReply, more?: Headers): Result {
  return { statusCode: status, headers: { ...INERT, ...headers, ...more }, body };
}
