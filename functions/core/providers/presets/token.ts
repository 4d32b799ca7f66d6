/** Written from RFC 6750. */
import { tokenScheme } from "../schemes/credentials.ts";
import type { Preset } from "../types.ts";
import { GENERIC_SAMPLE, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "Token in a header",
  secret: ["Token", "Sent as Authorization: Bearer <token>, or in the header that you name."],
  schemes: (settings) => [tokenScheme(settings)],
  notes: [
    "The token may be bare, or follow Bearer or Token. verification_header names another header, and " +
      "verification_signature_prefix another word.",
    NOTES.sendsOnlyCredential,
  ],
  sample: GENERIC_SAMPLE,
});
