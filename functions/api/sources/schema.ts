import { z } from "zod";
import { MAX_SEARCH_KEYS } from "../../core/events/terms.ts";
import { isHeaderValue } from "../../core/message/headers.ts";
import { PRESET_IDS, presetIdOf } from "../../core/providers/catalogue.ts";
import { keyInput, managementOutput } from "../configuration/management.ts";
import {
  bodyPath,
  choice,
  clearable,
  EventKey,
  EventType,
  HeaderName,
  line,
  lookUp,
  Name,
  NextCursor,
  paging,
  Time,
  TOO_LONG,
  wholeNumber,
} from "../http/schema.ts";
import { accountInput, accountOutput } from "./account.ts";
import { Reply, ReplyInput } from "./reply.ts";

export const MAX_TYPES_BYTES = 64 * 1024;

const ALGORITHMS = ["sha256", "sha1", "sha512"] as const;
const BODY_FORMATS = ["json", "auto"] as const;
const ENCODINGS = ["hex", "base64"] as const;
const SECRET_ENCODINGS = ["text", "base64", "hex"] as const;
const PLACEHOLDER = /\{(body|inflated_body|timestamp|url|method|header\.[\w-]+)\}/g;
const HEADER_FORMATS = ["value", "kv"] as const;

// An unset CI variable arrives as "", and must not open a source.
const Secret = z
  .string()
  .max(4096)
  .refine((text) => text.trim() !== "", "must not be blank; send null to remove it")
  .nullable()
  .optional();

// It may hold a line break: some providers sign one between the timestamp and the body.
const Template = z
  .string()
  .trim()
  .max(200)
  .refine((text) => text.isWellFormed(), "must be well-formed text")
  .refine((text) => /\{(inflated_)?body\}/.test(text), "must contain {body} or {inflated_body}")
  .refine(
    (text) => !/[{}]/.test(text.replace(PLACEHOLDER, "")),
    "can name only {body}, {inflated_body}, {timestamp}, {url}, {method} and {header.Name}",
  );

const PairName = line(50).regex(/^[^,=\P{ASCII}]*$/u, "must be the name alone, such as v1, without = or a comma");

// As with the secret, only null removes it: a blank could open a source that is waiting for its secret.
const Provider = line(100)
  .overwrite((text) => presetIdOf(text) ?? text)
  .refine(
    (text) => presetIdOf(text) !== undefined,
    `is not a known provider. Leave it out and set verification_header, or use one of: ${PRESET_IDS.join(", ")}`,
  );

export const SourceCreate = z.strictObject({
  name: Name,
  ...keyInput,
  provider: Provider.nullable().optional(),
  verification_secret: Secret,
  verification_previous_secret: Secret,
  verification_handshake_token: Secret,
  verification_header: clearable(HeaderName),
  verification_algorithm: clearable(choice(ALGORITHMS)),
  verification_encoding: clearable(choice(ENCODINGS)),
  verification_secret_encoding: clearable(choice(SECRET_ENCODINGS)),
  verification_header_format: clearable(choice(HEADER_FORMATS)),
  // In "HMAC " the space is meant. After punctuation, as in "sha256= ", it is not.
  verification_signature_prefix: clearable(
    z
      .string()
      .max(100, TOO_LONG)
      .overwrite((text) => text.trimStart().replace(/(?<=[^\w\s])\s+$|[\r\n]+$/, ""))
      .refine(isHeaderValue, "must be one line of Latin-1 text"),
  ),
  verification_signature_key: clearable(PairName),
  verification_timestamp_key: clearable(PairName),
  verification_timestamp_header: clearable(HeaderName),
  verification_payload_template: clearable(Template),
  // Above 7 days, only a preset's own default is allowed. The longest is 8 days.
  verification_tolerance_seconds: clearable(wholeNumber(1, 691_200)),
  ...accountInput,
  dedupe: z
    .strictObject({ window: clearable(wholeNumber(1, 86_400)), key: clearable(EventKey) })
    .nullable()
    .optional(),
  body_format: clearable(choice(BODY_FORMATS)),
  reply: ReplyInput.nullable().optional(),
  type_key: clearable(EventKey),
  split: z
    .strictObject({
      path: clearable(bodyPath().refine((path) => !path.includes("*"), "must name one list, so it cannot hold *")),
    })
    .nullable()
    .optional(),
  search_keys: z.array(EventKey).max(MAX_SEARCH_KEYS, `can have at most ${MAX_SEARCH_KEYS} keys`).nullable().optional(),
  event_types: z
    .array(EventType)
    .min(1)
    .max(1000)
    .refine((types) => Buffer.byteLength(types.join("")) <= MAX_TYPES_BYTES, "must be at most 64 KB together")
    .nullable()
    .optional(),
  envelope: z.boolean().nullable().optional(),
  svix_headers: z.boolean().nullable().optional(),
});

const Unchanged = z.string().nullable().optional();

export const SourceUpdate = SourceCreate.partial().extend({ token: Unchanged, url: Unchanged });

export const TokenRotation = z.strictObject({
  grace_seconds: wholeNumber(0, 604_800).default(0),
});

export const Source = z.object({
  id: z.string(),
  ...managementOutput,
  name: z.string(),
  provider: z.string().nullable(),
  token: z.string().nullable(),
  url: z.string().nullable(),
  previous_url_expires_at: Time.nullable(),
  verification_enabled: z.boolean(),
  verification_secret_set: z.boolean(),
  verification_previous_secret_set: z.boolean(),
  verification_handshake_token_set: z.boolean(),
  verification_header: z.string().nullable(),
  verification_algorithm: z.enum(ALGORITHMS),
  verification_encoding: z.enum(ENCODINGS),
  verification_secret_encoding: z.enum(SECRET_ENCODINGS),
  verification_header_format: z.enum(HEADER_FORMATS),
  verification_signature_prefix: z.string().nullable(),
  verification_signature_key: z.string(),
  verification_timestamp_key: z.string().nullable(),
  verification_timestamp_header: z.string().nullable(),
  verification_payload_template: z.string(),
  verification_tolerance_seconds: z.number().nullable(),
  ...accountOutput,
  dedupe: z.object({ window: z.number(), key: z.string().nullable() }).nullable(),
  body_format: z.enum(BODY_FORMATS),
  reply: Reply.nullable(),
  type_key: z.string().nullable(),
  split: z.object({ path: z.string().optional() }).nullable(),
  search_keys: z.array(z.string()),
  event_types: z.array(z.string()).nullable(),
  envelope: z.boolean(),
  svix_headers: z.boolean(),
  created_at: Time,
  updated_at: Time,
});

export const SourceReply = z.object({ source: Source });
export const SourceQuery = z.strictObject({ ...lookUp("src"), ...paging("src") });
export const SourceList = z.object({ sources: z.array(Source), next_cursor: NextCursor });
