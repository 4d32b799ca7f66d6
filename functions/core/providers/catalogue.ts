/** Every provider that a source can name. */
import type { HmacSettings, Source } from "../config/source.ts";
import * as presets from "./presets/index.ts";
import { hmacScheme } from "./schemes/hmac.ts";
import type { Preset, Scheme } from "./types.ts";

export type PresetId = keyof typeof presets;

/** Each is made when it is first used, because making all of them would add a tenth to a cold start. */
const MAKERS: Record<string, () => Preset> = presets;
const made = new Map<string, Preset>();

/** With these, anyone may be the sender, and nothing is signed. */
export const LOGIN_PRESETS = ["basic", "token"];

/** They name a way of signing or of logging in, and no one provider. */
const GENERIC = ["standard_webhooks", "svix", ...LOGIN_PRESETS];

/** In the order of a menu. */
export const PRESET_IDS = [
  ...Object.keys(MAKERS)
    .filter((id) => !GENERIC.includes(id))
    .sort(),
  ...GENERIC,
] as PresetId[];

/** Reads `Lemon Squeezy`, `lemon-squeezy` and `lemon_squeezy` alike. */
export function presetIdOf(typed: string): PresetId | undefined {
  const namesOf = (id: PresetId): string[] => [id, presetOf(id).name, ...(presetOf(id).aliases ?? [])];
  return PRESET_IDS.find((id) => namesOf(id).some((name) => lettersOf(name) === lettersOf(typed)));
}

export function presetOf(id: PresetId): Preset;
export function presetOf(id: string | undefined): Preset | undefined;
export function presetOf(id = ""): Preset | undefined {
  const make = Object.hasOwn(MAKERS, id) && MAKERS[id];
  if (make && !made.has(id)) made.set(id, make());
  return made.get(id);
}

/** A provider that this release does not know has no scheme, so nothing passes. */
export function schemesOf({ provider, hmac }: { provider?: string; hmac: HmacSettings }): Scheme[] {
  if (provider === undefined) return [hmacScheme(hmac)];
  const { schemes = [] } = presetOf(provider) ?? {};
  return typeof schemes === "function" ? schemes(hmac) : schemes;
}

/** Where a source that splits batches finds its list. Undefined if the body is that list. */
export function splitPath({ split, provider }: Source): string | undefined {
  return split?.path ?? (presetOf(provider)?.batchPath || undefined);
}

/** The default tolerance of a provider that signs a time. */
export function toleranceOf(provider: string): number | undefined {
  const schemes = schemesOf({ provider, hmac: {} });
  return (presetOf(provider)?.fetchedKey ?? schemes.find((scheme) => scheme.toleranceSeconds))?.toleranceSeconds;
}

/** Why this text cannot be the provider's key, in words that follow the field's name. */
export function keyProblem(provider: string, pasted: string): string | undefined {
  const secret = pasted.trim();
  const preset = presetOf(provider);
  if (preset?.mistake?.[0].test(secret)) {
    const [label, help] = preset.secret;
    return `looks like ${preset.mistake[1]}, but ${preset.name} needs the ${label.toLowerCase()}. ${help}`;
  }
  const problems = schemesOf({ provider, hmac: {} }).map((scheme) => scheme.keyProblem?.(secret));
  return problems.includes(undefined) ? undefined : [...new Set(problems)].join(", or ");
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[\s_().-]/g, "");
}
