import type { CancelReason, DeliveryStatus } from "../../../core/deliveries/delivery.ts";
import { GIVE_UP_AFTER } from "../../../core/engine/fault.ts";
import { MAX_REPLY_BYTES } from "../../../core/http/exchange.ts";
import type { Failure } from "../../../core/http/failure.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { Attempt, AttemptQuery } from "../../attempts/schema.ts";
import { Delivery, ListedDelivery, RetryRequest } from "../../events/schema.ts";
import { MAX_REPLY_SIZE } from "../../http/paging.ts";
import { duration, size, type Topic, values } from "../topic.ts";

/** The parts of a delivery and of an attempt that a tenant sees too. */
export const DELIVERY = {
  status: values<DeliveryStatus>("How far it has got.", {
    pending: "It is queued, or waiting for a retry, for its place in line or for one of the destination's limits.",
    held: "Its connection is paused.",
    delivering: "An attempt is under way.",
    succeeded: "An attempt has succeeded.",
    dead: "It has failed, and no more attempts will be made unless you retry it.",
    cancelled: "It will not be sent, but it can be replayed.",
    errored: `A fault of the gateway, such as an AWS error, stopped it. That uses no attempt, and it is tried again by
      itself. After ${duration(GIVE_UP_AFTER)} of faults it is dead.`,
  }),
  next_attempt_at: "When its next attempt is due. Null unless one is scheduled.",
  attempts: "How many attempts it has had in all.",
  replay: "True if it was sent again by a replay.",
  webhook_id: "The `webhook-id` header that the receiver gets. It is the same on every retry, and new on a replay.",
};

export const ATTEMPT = {
  attempt_number: "Its number within the delivery, from 1. It keeps rising through retries by hand and replays.",
  status: values("How it ended.", {
    succeeded: "The receiver answered 2xx, whatever the body, or the AWS service took the message.",
    failed: "It failed, and did not end the delivery.",
    dead: "It failed, and was the last that the retry policy allows.",
  }),
  response_status: "The receiver's HTTP status. Null if none came.",
  response_truncated: `True if the reply went on past the ${size(MAX_REPLY_BYTES)} that are kept.`,
  error: "Why it failed, for a person to read.",
  duration_ms: "How many milliseconds it took.",
  replay: "True if it belongs to a replay.",
};

export const NETWORK_ERRORS = {
  http_error: "The receiver answered with a status other than 2xx. Redirects are never followed.",
  timeout: "No status came within the destination's `timeout_seconds`.",
  dns_lookup_failed: "The host's name did not resolve.",
  connection_failed: "No connection could be made, or it broke.",
  tls_failed: "The TLS handshake failed, as it does for a certificate that is not trusted.",
  blocked_address: "The URL leads to an address that the gateway may not reach.",
};

export const deliveries: Topic = {
  title: "Deliveries",
  about: `A delivery is one event on one connection, and an attempt is one try at sending it. Delivery is at least once:
    after a crash, a request can come again with the same \`webhook-id\`.`,
  operations: {
    "GET /deliveries": `It takes the filters of \`GET /events\`, and searches in the same way. Those that are about a
      delivery, such as \`on_connection\` and \`outcome\`, also choose among each event's deliveries.`,
    "GET /events/{id}/attempts": `There is a \`next_cursor\` only if the attempts take more than
      ${size(MAX_REPLY_SIZE)}. Viewers see no credential in them, no error text of a transform, and nothing that came
      from a refetch.`,
    "POST /events/{id}/retries": `Sends a delivery that is dead, or waiting after a failed attempt. This replaces its
      scheduled retry and starts its retry policy afresh, with the same \`webhook-id\`. Any other delivery is refused
      with \`not_retryable\`, and one whose connection is not active with \`connection_not_active\`.`,
    "POST /events/{id}/cancellations": `Use it, for example, on the delivery that blocks an ordered line. A request that
      is being sent still arrives and its outcome is recorded, but no attempt follows it. A delivery that has succeeded
      or is dead is refused with \`not_cancellable\`.`,
  },
  schemas: [
    {
      of: [Delivery, ListedDelivery],
      about: "One event on one connection.",
      fields: {
        ...DELIVERY,
        destination_id: "Where its latest attempt went. While it is unfinished, where the next one goes.",
        destination_name: "Null once that destination is deleted.",
        cancel_reason: values<CancelReason>("Why it was cancelled.", {
          disabled: "Its connection was disabled.",
          deleted: "Its connection, source or destination was deleted.",
          tenant_changed: "Its connection was given another tenant.",
          own_reply: "The event is a bot's reply, and the connection was moved to the bot that wrote it.",
          transform: "The transform returned `{cancel: true}`.",
          manual:
            "Someone cancelled it. While it is still `delivering`, this means that no attempt follows the present one.",
        }),
        retryable: "True if it is dead, or waiting after a failed attempt, so that it can be retried by hand.",
      },
    },
    {
      of: [Attempt],
      about: "One try at sending a delivery.",
      fields: {
        ...ATTEMPT,
        request_headers: "The headers that were sent, with credentials masked.",
        response_body: `The reply, decompressed and decoded by its charset. For an AWS target, it is the service's
          receipt or error as JSON. Credentials of \`auth\` that it repeats are masked.`,
        error_code: values<Failure["code"]>("Why it failed. Null if it succeeded.", {
          ...NETWORK_ERRORS,
          transformation_failed: "The transform threw, passed a limit or returned something else. Nothing was sent.",
          refetch_failed: "The refetch failed. Nothing was sent.",
          auth_failed: `No OAuth token or AWS session could be had, or the operator no longer allows the target. The
            receiver's own 401 or 403 is an \`http_error\`.`,
          aws_error: "An AWS target refused or throttled the message, or a Lambda function threw.",
          too_large: `The message is too large for its AWS target. The delivery is dead at once, and the connection's
            health is left alone.`,
        }),
        probe: `True if the breaker sent it to see whether the receiver is back. A probe uses none of the retry policy's
          attempts.`,
        transformed_headers: "The headers that a transform returned. Viewers do not see their values.",
        transformed_body: `The body that was sent, if a transform, a refetch or a chat format made it differ from the
          event's. Viewers see \`${REDACTED}\` if a secret or a refetch may have gone into it.`,
        transformed_body_base64: "That body, if it is not UTF-8 text or is too large to fit as text.",
      },
    },
    {
      of: [AttemptQuery],
      fields: {
        connection_id: "Only the attempts on this connection. It is faster for an event with many deliveries.",
      },
    },
    { of: [RetryRequest], fields: { connection_id: "The connection of the delivery." } },
  ],
};
