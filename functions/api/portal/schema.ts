import { z } from "zod";
import { clearable, line, Url } from "../http/schema.ts";
import { isImageUrl, originOf } from "./origins.ts";

const Origin = line(2048)
  .overwrite((text) => originOf(text) ?? text)
  .refine(
    (text) => originOf(text) === text && text.length <= 200,
    "must be one origin, such as https://app.example.com or https://*.example.com",
  );

export const PortalSettingsInput = z.strictObject({
  name: clearable(line(100)),
  logo_url: clearable(Url.refine(isImageUrl, "must be an https:// address without a password")),
  colour: clearable(line(100)),
  frame_origins: z.array(Origin).max(20).nullable().optional(),
});

export const PortalSettings = z.object({
  name: z.string().nullable(),
  logo_url: z.string().nullable(),
  colour: z.string().nullable(),
  frame_origins: z.array(z.string()),
});

export const PortalSettingsReply = z.object({ portal_settings: PortalSettings });
