/** A source as its form holds it, and back. */
import { changes } from "../../api/draft.ts";
import { fieldError } from "../../api/errors.ts";
import type { Provider, Source, SourceInput } from "../../api/types.ts";
import { readEscapes, readNumber, readWords, withEscapes } from "../../text/typed.ts";
import type { Question } from "../../ui/question.tsx";
import { type AccountSetting, accountInput, accountValues } from "./account.ts";

/** The form value that means "keep the stored secret", which the API never shows. It is a character nobody can type. */
export const KEPT = "\0";

/** The choices in the Provider menu that are not presets: no verification, and an HMAC that the user describes. */
export const NONE = "";
export const CUSTOM = "(custom)";

const TEMPLATE = "verification_payload_template";
const TOLERANCE = "verification_tolerance_seconds";
const SECRETS = ["verification_secret", "verification_previous_secret", "verification_handshake_token"] as const;
const HEADER_SETTINGS = ["verification_header", "verification_signature_prefix"] as const;
const HMAC_SETTINGS = [
  ...HEADER_SETTINGS,
  "verification_algorithm",
  "verification_encoding",
  "verification_secret_encoding",
  "verification_header_format",
  "verification_signature_key",
  "verification_timestamp_key",
  "verification_timestamp_header",
  TEMPLATE,
] as const;

export type Secret = (typeof SECRETS)[number];
type Setting = Secret | (typeof HMAC_SETTINGS)[number];
export type Values = Record<
  | Setting
  | AccountSetting
  | typeof TOLERANCE
  | "name"
  | "kind"
  | "provider"
  | `dedupe.${"window" | "key"}`
  | `split.${"mode" | "path"}`
  | `reply.${"status" | "content_type" | "body"}`
  | "event_types"
  | "search_keys"
  | "envelope"
  | "svix_headers"
  | "body_format"
  | "type_key",
  string
>;

export function valuesOf(source: Partial<Source>): Values {
  const settings = [
    ...HMAC_SETTINGS.map((name) => [name, source[name] ?? ""]),
    ...SECRETS.map((name) => [name, source[`${name}_set`] ? KEPT : ""]),
  ];
  return {
    ...(Object.fromEntries(settings) as Record<Setting, string>),
    ...accountValues(source),
    name: source.name ?? "",
    kind: source.event_types ? "application" : "ingest",
    provider: source.provider ?? (source.verification_header ? CUSTOM : NONE),
    [TEMPLATE]: withEscapes(source[TEMPLATE] ?? ""),
    [TOLERANCE]: String(source[TOLERANCE] ?? ""),
    "dedupe.window": String(source.dedupe?.window ?? ""),
    "dedupe.key": source.dedupe?.key ?? "",
    event_types: source.event_types?.join("\n") ?? "",
    envelope: String(source.envelope ?? true),
    svix_headers: String(source.svix_headers ?? false),
    search_keys: source.search_keys?.join("\n") ?? "",
    body_format: source.body_format === (source.provider ? "auto" : "json") ? "" : (source.body_format ?? ""),
    type_key: source.type_key ?? "",
    "reply.status": String(source.reply?.status ?? ""),
    "reply.content_type": source.reply?.content_type ?? "",
    "reply.body": source.reply?.body ?? "",
    "split.mode": source.split ? "items" : "",
    "split.path": source.split?.path ?? "",
  };
}

export function providerOf({ provider }: Values, providers: Provider[]): Provider | undefined {
  return providers.find(({ id }) => id === provider);
}

/** What choosing a provider changes in the form. The last provider's dedupe key could mean something else to this one. */
export function switchedTo(provider: string, values: Values, providers: Provider[]): Partial<Values> {
  const next = providerOf({ ...values, provider }, providers);
  const wasSuggested = values["dedupe.key"] === providerOf(values, providers)?.dedupe_key;
  if (!wasSuggested) return { provider };
  return { provider, "dedupe.key": next?.dedupe_key ?? "", ...(!next?.dedupe_key && { "dedupe.window": "" }) };
}

/** A stored secret belongs to the provider that it was given for, and is not kept for another. */
export function hasStored(name: Secret, values: Values, initial: Values): boolean {
  return initial[name] === KEPT && values.provider === initial.provider;
}

export function secretOf(name: Secret, values: Values, initial: Values): string {
  return values[name] === KEPT && !hasStored(name, values, initial) ? "" : values[name];
}

function lacksSecret(values: Values, initial: Values): boolean {
  return secretOf("verification_secret", values, initial).trim() === "";
}

/** Whether the source would accept anything. A provider that is still waiting for its first secret accepts nothing. */
function isOpen(values: Values, initial: Values): boolean {
  if (values.provider === NONE) return true;
  return (
    lacksSecret(values, initial) && (values.provider === CUSTOM || hasStored("verification_secret", values, initial))
  );
}

/** What to ask before saving, if the source would stop verifying or lose its secret. */
export function warningOf(values: Values, initial: Values, providers: Provider[]): Question | undefined {
  if (values.kind !== "ingest") return;
  if (!isOpen(values, initial)) {
    const takesNone = providerOf(values, providers)?.takes_secret === false;
    if (takesNone || !lacksSecret(values, initial) || initial.verification_secret !== KEPT) return;
    return {
      question: `Save without a secret for ${providerOf(values, providers)?.name}?`,
      consequence:
        "The stored secret belongs to the previous sender, and is deleted. Until you give the new one, every request goes to quarantine.",
      confirm: "Save without the secret",
    };
  }
  const wasOpen = isOpen(initial, initial);
  const isCustom = values.provider === CUSTOM;
  if (wasOpen && (!isCustom || initial.provider === CUSTOM)) return;
  const settings = isCustom ? " The signature's settings are kept, and apply once there is a secret." : "";
  return {
    question: wasOpen ? "Save without a secret?" : "Turn verification off?",
    consequence: `Without a secret, anyone who learns the ingest URL can send events, and they will be delivered.${settings}`,
    confirm: "Save without verification",
  };
}

/** What a saved source needs to be sent. With another provider that is everything, so that nothing of the last stays. */
export function changesOf(values: Values, initial: Values, providers: Provider[]): SourceInput {
  const input = inputOf(values, initial, providers);
  return values.provider === initial.provider ? changes(inputOf(initial, initial, providers), input) : input;
}

/** A setting that the form does not show is cleared, so that none lingers unseen. */
export function inputOf(values: Values, initial: Values, providers: Provider[]): SourceInput {
  const { name } = values;
  // A comma parts two keys as a line does, except within a quoted name.
  const search_keys =
    values.search_keys
      .match(/(?:"[^"\n]*"|'[^'\n]*'|[^\n,])+/g)
      ?.map((key) => key.trim())
      .filter(Boolean) ?? [];
  if (values.kind === "application") {
    const types = readWords(values.event_types);
    if (!types) throw fieldError("event_types", "list at least one type");
    return {
      name,
      search_keys,
      event_types: types,
      envelope: values.envelope === "true",
      svix_headers: values.svix_headers === "true",
    };
  }
  const open = isOpen(values, initial);
  const provider = open ? undefined : providerOf(values, providers);
  const isCustom = values.provider === CUSTOM;
  const shown: readonly Setting[] = isCustom ? HMAC_SETTINGS : provider?.takes_header ? HEADER_SETTINGS : [];
  const orNull = (text: string): string | null => (text.trim() ? text : null);
  if (isCustom && open && !values.verification_header.trim()) throw fieldError("verification_header", "is required");

  const isAsked: Record<Secret, boolean> = {
    verification_secret: !open && provider?.takes_secret !== false,
    verification_previous_secret: !open && hasStored("verification_secret", values, initial),
    verification_handshake_token: Boolean(provider?.needs_handshake_token),
  };
  const secrets = SECRETS.flatMap((secret) => {
    const text = isAsked[secret] ? secretOf(secret, values, initial) : "";
    // Left out, a stored secret stays. One that is not asked for goes only with its provider.
    const stays = text === KEPT || (!open && !isAsked[secret] && hasStored(secret, values, initial));
    return stays ? [] : [[secret, orNull(text)]];
  });
  return {
    name,
    search_keys,
    dedupe: { window: readNumber("dedupe.window", values["dedupe.window"]), key: values["dedupe.key"] },
    split: values["split.mode"] ? { path: values["split.path"] } : null,
    reply: readReply(values),
    provider: provider?.id ?? null,
    body_format: orNull(values.body_format) as SourceInput["body_format"],
    type_key: values.provider === NONE || isCustom ? orNull(values.type_key) : null,
    ...Object.fromEntries(secrets),
    ...accountInput(values, provider),
    ...Object.fromEntries(HMAC_SETTINGS.map((each) => [each, shown.includes(each) ? orNull(values[each]) : null])),
    [TEMPLATE]: isCustom ? readTemplate(values[TEMPLATE]) : null,
    [TOLERANCE]: isCustom || provider?.tolerance_seconds ? readNumber(TOLERANCE, values[TOLERANCE]) : null,
  };
}

function readReply({
  "reply.status": status,
  "reply.content_type": type,
  "reply.body": body,
}: Values): SourceInput["reply"] {
  return `${status}${type}${body}`.trim()
    ? { status: readNumber("reply.status", status), content_type: type, body }
    : null;
}

function readTemplate(typed: string): string | null {
  const template = readEscapes(TEMPLATE, typed.trim());
  // The API would trim it, and every signature would then fail.
  if (template !== template.trim()) throw fieldError(TEMPLATE, "cannot start or end with a line break or a tab");
  return template || null;
}
