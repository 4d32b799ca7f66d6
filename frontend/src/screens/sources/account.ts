/**
 * Some providers, such as Amazon SNS, sign with one key for all of their customers. These settings name the user's own
 * account there, so that other customers' webhooks are refused. This file converts them to form values and back.
 */
import type { Provider, Source, SourceInput } from "../../api/types.ts";
import { readWords } from "../../text/typed.ts";

const NAMES = [
  "verification_topic_arns",
  "verification_webhook_id",
  "verification_service_account",
  "verification_audience",
  "verification_client_id",
  "verification_environment",
] as const;

export type AccountSetting = (typeof NAMES)[number];
export type AccountValues = Record<AccountSetting, string>;

export function accountValues(source: Partial<Source>): AccountValues {
  return Object.fromEntries(NAMES.map((name) => [name, [source[name] ?? []].flat().join("\n")])) as AccountValues;
}

export function settingsOf(provider: Provider | undefined): AccountSetting[] {
  return NAMES.filter(
    (name) => provider?.required_settings.includes(name) || provider?.optional_settings.includes(name),
  );
}

/** Those that the provider does not take are cleared. */
export function accountInput(values: AccountValues, provider: Provider | undefined): SourceInput {
  const read = (name: AccountSetting): unknown =>
    name === "verification_topic_arns" ? readWords(values[name]) : values[name].trim();
  return Object.fromEntries(NAMES.map((name) => [name, (settingsOf(provider).includes(name) && read(name)) || null]));
}

/** The first setting that the provider needs and the values lack. */
export function missingSetting(values: AccountValues, provider: Provider | undefined): AccountSetting | undefined {
  return NAMES.find((name) => provider?.required_settings.includes(name) && values[name].trim() === "");
}
