import { z } from "zod";
import { PRESET_IDS } from "../../core/providers/catalogue.ts";
import { NextCursor, pageSize } from "../http/schema.ts";

export const Provider = z.object({
  id: z.string(),
  name: z.string(),
  aliases: z.array(z.string()),
  batch_path: z.string().nullable(),
  secret_label: z.string(),
  secret_help: z.string(),
  takes_secret: z.boolean(),
  required_settings: z.array(z.string()),
  optional_settings: z.array(z.string()),
  needs_handshake_token: z.boolean(),
  takes_header: z.boolean(),
  dedupe_key: z.string().nullable(),
  tolerance_seconds: z.number().nullable(),
  example_type: z.string().nullable(),
  notes: z.array(z.string()),
});

export const ProviderQuery = z.strictObject({
  limit: pageSize(100),
  cursor: z
    .string()
    .refine((text) => PRESET_IDS.some((id) => id === text), "is not a next_cursor of this list")
    .optional(),
});

export const ProviderList = z.object({ providers: z.array(Provider), next_cursor: NextCursor });
