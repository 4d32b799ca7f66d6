/**
 * Written from Mailchimp Transactional's "Webhooks" and "How to Authenticate Webhook Requests".
 * Not confirmed by the provider: where the type is; that it tries a new URL with an empty list.
 */
import { BodyView } from "../../message/body-view.ts";
import { epochSeconds } from "../../platform/clock.ts";
import * as read from "../event-types.ts";
import { EMPTY } from "../replies.ts";
import { hmac } from "../schemes/algorithms.ts";
import { exactFields, withForm } from "../schemes/forms.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset, Scheme } from "../types.ts";
import { compact, EMAIL, NOTES } from "./shared.ts";

const FIELD = "mandrill_events";

function eventsIn(form: Buffer): Buffer | undefined {
  return exactFields(form, [FIELD])?.[0];
}

/** It signs the URL, then the name and the decoded value of the form's one field. That value is the `{body}` here. */
const overEvents = signature({
  header: "X-Mandrill-Signature",
  algorithm: hmac("sha1"),
  encoding: "base64",
  template: `{url}${FIELD}{body}`,
});

const overForm: Scheme = {
  name: overEvents.name,

  check(request, ...rest) {
    const body = eventsIn(request.body);
    return body
      ? overEvents.check({ ...request, body }, ...rest)
      : { stage: "absent", reason: `The field ${FIELD} is missing, or the form has others.` };
  },

  sign(request, secret, now) {
    const body = eventsIn(request.body) ?? request.body;
    return withForm(overEvents.sign({ ...request, body }, secret, now), { [FIELD]: body.toString() });
  },
};

const eventType = read.firstOf(read.field("event"), read.dotted(read.field("type"), read.field("action")));

export const preset = (): Preset => ({
  name: "Mailchimp Transactional (Mandrill)",
  aliases: ["mailchimp transactional"],
  secret: ["Webhook key", "On the Webhooks page, in the Key column. It is not the API key."],
  mistake: [/^md-/, "an API key"],
  schemes: [overForm],
  type: (request) =>
    read
      .itemsOf(new BodyView(eventsIn(request.body) ?? request.body).json)
      .map(({ bytes }) => eventType({ ...request, view: new BodyView(bytes) })),
  // It tries a new URL with an empty list, before the webhook has a key.
  probe: ({ body }) => (body.length < 100 && eventsIn(body)?.toString() === "[]" ? EMPTY : undefined),
  notes: [NOTES.signsUrl],
  sample: [
    "send",
    ({ type, id, now }) => ({
      body: [{ event: type, _id: compact(id), ts: epochSeconds(now), msg: { email: EMAIL } }],
    }),
  ],
});
