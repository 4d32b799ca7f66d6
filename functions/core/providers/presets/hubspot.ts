/**
 * Written from HubSpot's "Validating requests", and `@hubspot/api-client`.
 * Not confirmed by the provider: where the type is; that a retry carries a new timestamp (inferred from its own check,
 * which refuses an old one).
 */
import * as read from "../event-types.ts";
import { signature } from "../schemes/signature.ts";
import { TIME_FORMATS } from "../schemes/timestamps.ts";
import type { Preset } from "../types.ts";
import { NOTES, numeric } from "./shared.ts";

/** HubSpot decodes these escapes, and no others. */
function asHubSpotSigns(url: string): string {
  return url.replace(/%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)/gi, decodeURIComponent);
}

export const preset = (): Preset => ({
  name: "HubSpot",
  secret: ["Client secret", "On the app's Auth tab."],
  schemes: [
    signature({
      header: "X-HubSpot-Signature-v3",
      encoding: "base64",
      template: "{method}{url}{body}{timestamp}",
      time: { header: "X-HubSpot-Request-Timestamp", format: TIME_FORMATS.milliseconds, toleranceSeconds: 300 },
      spellUrl: asHubSpotSigns,
    }),
  ],
  type: read.eachItem("subscriptionType"),
  batchPath: "",
  notes: [NOTES.signsUrl],
  sample: [
    "contact.creation",
    ({ type, id, now }) => ({
      body: [{ eventId: numeric(id), subscriptionType: type, portalId: 1, objectId: 1, occurredAt: now }],
    }),
  ],
});
