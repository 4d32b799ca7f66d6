/** An attempt as the API shows it, and what of it a viewer may not see. */
import type { z } from "zod";
import type { ListedAttempt } from "../../core/deliveries/attempt-store.ts";
import { statusProblem } from "../../core/http/exchange.ts";
import { headersForViewers, likelyCredentials, REDACTED, redact } from "../../core/message/headers.ts";
import { omitted } from "../../core/message/message.ts";
import { maskSecrets, secretParts } from "../../core/message/token-mask.ts";
import { isoTime } from "../../core/platform/clock.ts";
import type { ProjectRole } from "../auth/access.ts";
import { presentBody } from "../events/presenter.ts";
import { masked } from "../http/masking.ts";
import type * as Schema from "./schema.ts";

/** `inEvent` are the secrets in the event's own body. */
export function presentAttempt(
  role: ProjectRole,
  attempt: ListedAttempt,
  inEvent: string[],
): z.output<typeof Schema.Attempt> {
  const shown = role === "viewer" ? forViewers(attempt, inEvent) : attempt;
  const sent = shown.sentBody === undefined ? {} : presentBody(Buffer.from(shown.sentBody, "latin1"));
  return {
    connection_id: shown.connectionId,
    destination_id: shown.destinationId,
    attempt_number: shown.number,
    status: shown.status,
    request_headers: shown.requestHeaders,
    response_status: shown.responseStatus ?? null,
    response_body: shown.responseBody ?? null,
    response_truncated: shown.responseTruncated === true,
    error: shown.failure?.message ?? null,
    error_code: shown.failure?.code ?? null,
    duration_ms: shown.durationMs ?? 0,
    attempted_at: isoTime(shown.at),
    replay: shown.replay === true,
    probe: shown.probe === true,
    transformed_headers: shown.transformedHeaders ?? null,
    transformed_body: sent.body ?? null,
    transformed_body_base64: sent.body_base64,
  };
}

function forViewers(whole: ListedAttempt, inEvent: string[]): ListedAttempt {
  const attempt = whole.mayHoldRefetched ? withoutRefetched(whole) : whole;
  const { requestHeaders, transformedHeaders, sentBody, responseBody, failure } = attempt;
  // A transform can copy the sender's credentials into the body, and a receiver can repeat them.
  const secrets = [...(attempt.secrets ?? []), ...secretParts(likelyCredentials(requestHeaders))];
  const scrubbed = (text: string): string => maskSecrets([...inEvent, ...secrets], text);
  // What a transform throws can quote its code, or a secret in it.
  const isPrivate = failure?.code === "transformation_failed";
  return {
    ...attempt,
    requestHeaders: redact(headersForViewers(requestHeaders), transformedNames(attempt)),
    transformedHeaders: transformedHeaders && masked(transformedHeaders),
    // A transform or a chat format can cut or encode a secret, so that no mask would find it.
    sentBody: sentBody && (inEvent.length > 0 ? REDACTED : scrubbedBytes(sentBody, secrets)),
    responseBody: responseBody && scrubbed(responseBody),
    failure: failure && {
      code: failure.code,
      message: isPrivate ? "TransformationError: an editor can see the details." : scrubbed(failure.message),
    },
  };
}

/**
 * The provider chose the body and its type. A transform can make even a header's name of it, and a reply can echo it.
 */
function withoutRefetched(attempt: ListedAttempt): ListedAttempt {
  const { requestHeaders, transformedHeaders, sentBody, responseStatus, responseBody, failure } = attempt;
  const mayQuoteLocation = failure?.code === "http_error" && responseStatus !== undefined;
  return {
    ...attempt,
    requestHeaders: redact(omitted(requestHeaders, transformedNames(attempt)), ["content-type", "content-encoding"]),
    transformedHeaders: transformedHeaders && {},
    sentBody: sentBody && REDACTED,
    responseBody: responseBody && REDACTED,
    failure: mayQuoteLocation ? { ...failure, message: statusProblem(responseStatus) } : failure,
  };
}

function transformedNames({ transformedHeaders = {} }: ListedAttempt): string[] {
  return Object.keys(transformedHeaders).map((name) => name.toLowerCase());
}

/** `bytes` holds one byte in each character. A secret may be among them as Latin-1 or as UTF-8. */
function scrubbedBytes(bytes: string, secrets: string[]): string {
  return maskSecrets([...secrets, ...secrets.map((secret) => Buffer.from(secret).toString("latin1"))], bytes);
}
