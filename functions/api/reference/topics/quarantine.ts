import * as Schema from "../../quarantine/schema.ts";
import type { Topic } from "../topic.ts";
import { BODY, BODY_PREVIEW, REQUEST } from "./events.ts";

const REFUSED = { ...REQUEST, reason: "Why it was refused when it arrived." };

export const quarantine: Topic = {
  title: "Quarantine",
  about: `A request that fails verification is kept, so that it can be released once the source's settings are right. A
    source can add only so much in a minute: beyond that, requests are refused and not kept.`,
  operations: {
    "GET /quarantined_webhooks": "It searches, and can be kept current, in the same way as `GET /events`.",
    "GET /quarantined_webhooks/{id}":
      "Gives it with its body and the reason for its refusal. Answers 404 once it is released or discarded.",
    "GET /quarantined_webhooks/{id}/body":
      "The reply is always `application/octet-stream`. Credentials in the body are masked for viewers.",
    "GET /quarantined_webhooks/{id}/view": "The same as `GET /events/{id}/view`.",
    "GET /quarantined_webhooks/{id}/diagnosis": `It checks the request with the source's present settings. It also tries
      the usual mistakes, such as another encoding, and names any that explains the failure.`,
    "POST /quarantined_webhooks/{id}/release": `Its timestamp is checked against the time of its arrival, so waiting
      does not make it stale. If it passes, it leaves quarantine and becomes one event. Otherwise it stays, and the
      reply is a 422 with the reason. A request whose body was damaged can never be released.`,
    "GET /quarantined_webhooks/{id}/release": "Answers 404 if the request was discarded, or if its event is gone.",
    "POST /quarantined_webhooks/bulk_release": `The events line up behind whatever has been accepted since. A request
      becomes a duplicate if it shares its preset's dedupe key with an earlier one, or with an event that arrived within
      a day of it. The source's own \`dedupe\` applies too. The job's \`skipped\` says why others still fail.`,
    "DELETE /quarantined_webhooks/{id}": "It is deleted for good, with its body.",
    "POST /quarantined_webhooks/bulk_delete": "Without a filter, it empties the project's quarantine.",
  },
  schemas: [
    { of: [Schema.ListedQuarantined], fields: { ...REFUSED, body_preview: BODY_PREVIEW } },
    { of: [Schema.QuarantinedReply], within: "quarantined_webhook", fields: { ...REFUSED, ...BODY } },
    { of: [Schema.ReleaseReply], fields: { event_id: "The event that it became. Null while it is in quarantine." } },
    {
      of: [Schema.Diagnosis],
      fields: {
        problem: "Why it fails with the source's present settings. Null if it passes.",
        comparisons: "Each signature that the source looks for.",
        "comparisons.header": "The header that should hold it.",
        "comparisons.method": "How it is computed and written.",
        "comparisons.signed": "The parts that are signed, in the order in which they are joined.",
        "comparisons.signed.part": "Which part it is, such as the timestamp or the body.",
        "comparisons.signed.value": "What that part is in this request.",
        "comparisons.received": "The signatures that the request has. The expected one is never shown.",
        likely_causes: "Mistakes that would explain the failure, for a person to read.",
      },
    },
  ],
};
