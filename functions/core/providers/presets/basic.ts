/** Written from RFC 7617. */
import type { Preset } from "../types.ts";
import { BASIC, GENERIC_SAMPLE, NOTES } from "./shared.ts";

export const preset = (): Preset => ({
  name: "HTTP Basic authentication",
  secret: ["User name and password", "As user:password."],
  ...BASIC,
  notes: [
    "A request without an Authorization header gets the challenge, and is not quarantined.",
    NOTES.sendsOnlyCredential,
  ],
  sample: GENERIC_SAMPLE,
});
