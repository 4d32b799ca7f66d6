/**
 * Webhooks can arrive late and out of order. A refetch gets the object that a webhook is about from the provider's API,
 * just before each attempt, and delivers that in the webhook's place. If it fails, nothing is sent, and the attempt
 * fails like any other.
 */
import type { Refetch } from "../config/connection.ts";
import type { Event } from "../events/event.ts";
import type { Failure } from "../http/failure.ts";
import { send } from "../http/send.ts";
import { type BodyView, MAX_BODY_BYTES } from "../message/body-view.ts";
import { lowerCaseNames } from "../message/headers.ts";
import { ENCODING_AND_DIGEST_HEADERS, type Message, omitted, picked } from "../message/message.ts";
import type { Runtime } from "../platform/runtime.ts";
import { fillUrl } from "./refetch-url.ts";

const DEFAULT_HEADERS = { accept: "application/json, */*;q=0.5" };

export async function refetched(
  runtime: Runtime,
  refetch: Refetch,
  event: Event,
  view: BodyView,
  deadline: AbortSignal,
): Promise<Message | Failure> {
  // Only an event that was verified on arrival is refetched. Otherwise anyone could choose what our credentials fetch.
  if (event.proof === undefined) return failed("This event was not verified with its source's secret.");
  const target = fillUrl(refetch.url, view);
  if ("problem" in target) return failed(target.problem);

  const headers = { ...DEFAULT_HEADERS, ...lowerCaseNames(refetch.headers) };
  const { reply, failure } = await send(runtime, {
    ...target,
    method: "GET",
    headers,
    deadline,
    maxReplyBytes: MAX_BODY_BYTES,
  });
  if (!reply) return failed(failure.message);
  const { host } = new URL(target.url);
  // Viewers read these messages, and a reply's body or Location can quote the credentials.
  if (failure)
    return failed(`${host} answered HTTP ${reply.status}.${reply.status < 400 ? " Redirects are not followed." : ""}`);
  if (reply.ending === "capped") return failed(`The reply of ${host} is above the limit of 4 MiB.`);
  if (reply.ending === "broken") return failed(`The reply of ${host} broke off or took too long.`);
  if (reply.body.length === 0) return failed(`${host} answered HTTP ${reply.status} without a body.`);
  return {
    headers: {
      ...omitted(event.headers, [...ENCODING_AND_DIGEST_HEADERS, "content-type", "content-length"]),
      ...picked(reply.headers, ["content-type", "content-encoding"]),
    },
    body: reply.body,
  };
}

function failed(reason: string): Failure {
  return { code: "refetch_failed", message: `The refetch failed. ${reason}` };
}
