import * as read from "../event-types.ts";
import * as replies from "../replies.ts";
import { hmac } from "../schemes/algorithms.ts";
import { credential } from "../schemes/credentials.ts";
import { gitLabSigning } from "../schemes/families.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { CHOSEN, SVIX } from "./shared.ts";

export const DEVELOPMENT = {
  bitbucket: {
    name: "Bitbucket",
    secret: ["Secret", CHOSEN],
    schemes: [signature({ header: "X-Hub-Signature", prefix: "sha256=" })],
    type: read.header("X-Event-Key"),
    dedupeKey: "X-Request-UUID",
  },
  clerk: {
    name: "Clerk",
    secret: ["Signing secret", "On the endpoint's page under Webhooks. It starts with whsec_."],
    ...SVIX,
  },
  dropbox: {
    name: "Dropbox",
    secret: ["App secret", "On the app's Settings tab in the App Console."],
    schemes: [signature({ header: "X-Dropbox-Signature" })],
    probe: replies.dropboxChallenge,
  },
  github: {
    name: "GitHub",
    secret: ["Secret", CHOSEN],
    schemes: [signature({ header: "X-Hub-Signature-256", prefix: "sha256=" })],
    type: read.dotted(read.header("X-GitHub-Event"), read.firstOf(read.field("action"), read.payloadField("action"))),
    dedupeKey: "X-GitHub-Delivery",
  },
  gitlab: {
    name: "GitLab",
    secret: ["Secret token or signing token", "Either the secret token that you chose, or the whsec_ signing token."],
    schemes: [gitLabSigning(), credential("X-Gitlab-Token")],
    type: read.firstOf(read.field("object_kind"), read.field("event_name"), read.header("X-Gitlab-Event")),
    dedupeKey: "Idempotency-Key",
  },
  linear: {
    name: "Linear",
    secret: ["Signing secret", "On the webhook's page in the API settings."],
    schemes: [
      signature({
        header: "Linear-Signature",
        time: { field: "webhookTimestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 60 },
      }),
    ],
    type: read.dotted(read.field("type"), read.field("action")),
    dedupeKey: "Linear-Delivery",
  },
  pagerduty: {
    name: "PagerDuty",
    secret: ["Signing secret", "Shown once, when the v3 webhook subscription is created."],
    schemes: [signature({ header: "X-PagerDuty-Signature", key: "v1" })],
    type: read.field("event.event_type"),
    dedupeKey: "event.id",
  },
  sentry: {
    name: "Sentry",
    secret: ["Client secret", "On the integration's page under Custom Integrations."],
    schemes: [signature({ header: "Sentry-Hook-Signature" })],
    type: read.dotted(read.header("Sentry-Hook-Resource"), read.field("action")),
  },
  vercel: {
    name: "Vercel",
    secret: ["Secret", "Shown once, when the webhook is created. An integration uses its client secret."],
    schemes: [signature({ header: "X-Vercel-Signature", algorithm: hmac("sha1") })],
    type: read.field("type"),
    dedupeKey: "id",
  },
} satisfies Record<string, Preset>;
