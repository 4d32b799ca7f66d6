/**
 * Written from the `webflow-api` package, and Webflow's "Working with webhooks".
 * Not confirmed by the provider: the timestamp's unit; whether a retry carries a new timestamp (the tolerance allows
 * for an old one); how long it retries.
 */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { EMAIL } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Webflow",
  secret: ["Secret key or client secret", "The webhook's secret key, or the client secret of the app that created it."],
  schemes: [
    signature({
      header: "X-Webflow-Signature",
      template: "{timestamp}:{body}",
      time: { header: "X-Webflow-Timestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 24 * 3600 },
    }),
  ],
  type: read.field("triggerType"),
  sample: [
    "form_submission",
    ({ type }) => ({ body: { triggerType: type, payload: { name: "Contact", data: { email: EMAIL } } } }),
  ],
});
