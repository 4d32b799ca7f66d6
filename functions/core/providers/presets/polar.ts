/**
 * Written from polarsource/polar, server/polar/webhook/tasks.py.
 * Not confirmed by the provider: where the type is.
 */

import * as read from "../event-types.ts";
import { standard } from "../schemes/families.ts";
import type { Preset, Scheme } from "../types.ts";
import { standardSample } from "./shared.ts";

const [current] = standard("webhook");

const encoded = (secret: string): string => Buffer.from(secret).toString("base64");

/** With an older secret, the key is the secret's own text, and not what that decodes to. */
const older: Scheme = {
  ...current,
  name: "text",
  keyProblem: undefined,
  check: (request, secret, ...rest) => current.check(request, encoded(secret), ...rest),
  sign: (request, secret, ...rest) => current.sign(request, encoded(secret), ...rest),
};

export const preset = (): Preset => ({
  name: "Polar",
  secret: ["Webhook secret", "On the endpoint's page, under the organization's Settings, Webhooks."],
  schemes: [current, older],
  mistake: [/^polar_[op]at_/, "an access token"],
  type: read.field("type"),
  dedupeKey: "webhook-id",
  sample: standardSample("webhook", "order.paid", { total_amount: 4200, currency: "usd" }),
});
