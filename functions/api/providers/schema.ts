import { z } from "zod";
import { PRESET_IDS } from "../../core/providers/catalogue.ts";
import { NextCursor, pageSize } from "../http/schema.ts";

export const Provider = z.object({
  id: z.string().describe("The value for a source's `provider`."),
  name: z.string(),
  aliases: z.array(z.string()).describe("Other names that `provider` takes for it."),
  batch_path: z.string().nullable().describe("Set if it sends lists of events: where `split: {}` finds them."),
  secret_label: z.string().describe("What the provider calls the `verification_secret`."),
  secret_help: z.string().describe("Where to find it."),
  takes_secret: z.boolean().describe("If not, `secret_label` and `secret_help` describe the first required setting."),
  required_settings: z.array(z.string()).describe("Other fields of a source, without which it accepts nothing."),
  optional_settings: z.array(z.string()),
  needs_handshake_token: z.boolean().describe("Whether its handshake needs a `verification_handshake_token`."),
  takes_header: z.boolean().describe("Whether it reads `verification_header` and `verification_signature_prefix`."),
  dedupe_key: z.string().nullable().describe("A safe `dedupe.key`. Null if the provider sends none."),
  tolerance_seconds: z.number().nullable().describe("The default tolerance. Null if the provider signs no time."),
  example_type: z.string().nullable().describe("How its events' types are spelled. Null if they have none."),
  notes: z.array(z.string()).describe("What to know before you use it: what it leaves unsigned, and its quirks."),
});

export const ProviderQuery = z.strictObject({
  limit: pageSize(100),
  cursor: z
    .string()
    .refine((text) => PRESET_IDS.some((id) => id === text), "is not a next_cursor of this list")
    .optional(),
});

export const ProviderList = z.object({ providers: z.array(Provider), next_cursor: NextCursor });
