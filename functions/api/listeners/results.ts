/** Turns what a listener reports about a request into the record of an attempt. */
import type { z } from "zod";
import type { AttemptDetails } from "../../core/deliveries/attempt.ts";
import type { Failure } from "../../core/http/failure.ts";
import { replyRecord } from "../../core/payload/envelope.ts";
import { invalid } from "../../core/platform/refusal.ts";
import { sha256 } from "../../core/platform/vault.ts";
import type * as Schema from "./schema.ts";
import type { Ticket } from "./tickets.ts";

type Result = z.output<typeof Schema.Result>;

export function detailsOf(ticket: Ticket, result: Result): AttemptDetails {
  const { at, requestHeaders, transformedHeaders, refetched, bodyDigest } = ticket;
  const { response_status: status, response_body_base64: answer = "", sent_body_base64: sent = "" } = result;
  if (bodyDigest && sha256(sent) !== bodyDigest) throw invalid("sent_body_base64", "must be the body of the claim");
  const failure = failureOf(result);
  const ending = result.response_truncated ? "capped" : "whole";
  const reply = status === undefined ? undefined : ({ status, body: Buffer.from(answer, "base64"), ending } as const);
  return {
    at,
    durationMs: result.duration_ms,
    requestHeaders,
    transformedHeaders,
    refetched,
    sentBody: bodyDigest && Buffer.from(sent, "base64").toString("latin1"),
    ...replyRecord(ticket, reply, failure?.message),
    failure,
  };
}

function failureOf({ response_status: status, error_code: code, error }: Result): Failure | undefined {
  if (status === undefined && code) return { code, message: error ?? "The local server did not answer." };
  if (status === undefined || code) throw invalid("response_status", "or else error_code is required");
  if (status >= 200 && status < 300) return undefined;
  return { code: "http_error", message: error ?? `The server answered HTTP ${status}.` };
}
