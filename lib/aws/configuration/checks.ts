/** Refuses at synthesis what the planner would refuse halfway through a deployment, as far as that can be seen here. */
import { KEY, KEY_PROBLEM } from "../../../functions/api/configuration/management.ts";
import { ENTRIES, type Kind } from "../../../functions/api/configuration/schema.ts";
import { retryPolicyOf } from "../../../functions/api/connections/retry-policy.ts";
import { validate } from "../../../functions/api/http/input.ts";
import type { Entry } from "../../../functions/api/stack/protocol.ts";
import { invalid, Refusal } from "../../../functions/core/platform/refusal.ts";
import { presetIdOf, presetOf } from "../../../functions/core/providers/catalogue.ts";
import { SettingsError } from "../settings.ts";
import type { Separated } from "./secrets.ts";

/** Gives a refusal the words that the planner would: `sources.stripe.provider is not a known provider`. */
export function checking<T>(kind: Kind, key: string, check: () => T): T {
  if (typeof key !== "string" || !KEY.test(key)) throw new SettingsError(`The ${kind}'s key "${key}" ${KEY_PROBLEM}.`);
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const problems = Object.entries(error.fields ?? {});
    const lines = problems.map(([field, problem]) => `${kind}s.${key}${field && `.${field}`} ${problem}.`);
    throw new SettingsError(lines.join("\n"));
  }
}

export function checkEntry(kind: Kind, { entry, unknown }: Separated): void {
  const isKnown = ([field]: [string, string]): boolean => !unknown.some((path) => `${field}.`.startsWith(`${path}.`));
  const problems = problemsOf(kind, entry).filter(isKnown);
  if (problems.length > 0) throw new Refusal("validation_failed", "", Object.fromEntries(problems));

  // Some providers are verified by another setting in place of a secret, which is for the planner to judge.
  const hasVerification = Object.keys(entry).some((field) => field.startsWith("verification_") && entry[field]);
  const lacksSecret = entry.provider
    ? !hasVerification && !presetOf(presetIdOf(String(entry.provider)))?.sendsSecret
    : entry.verification_header && !entry.verification_secret;
  if (lacksSecret) {
    throw invalid("verification_secret", "is required, because the source has a provider or verification settings");
  }
  if (kind === "destination" && !entry.url === !entry.arn) throw invalid("", "needs either a url or a target");
  if (typeof entry.url === "string" && !unknown.includes("url") && !/^\s*https?:\/\/\S+\s*$/i.test(entry.url)) {
    throw invalid("url", "must be a whole URL that starts with http:// or https://");
  }
  if (ENTRIES.connection.shape.status.safeParse(entry.status).data === "disabled") {
    throw invalid(
      "status",
      "cannot be disabled here, which would cancel deliveries. Pause the connection, or remove it",
    );
  }
  const policy = ENTRIES.connection.shape.retry_policy.safeParse(entry.retry_policy).data;
  if (policy) retryPolicyOf(policy);
}

function problemsOf(kind: Kind, entry: Entry): [field: string, problem: string][] {
  // Checking a rule's operators is asynchronous, and synthesis is not. The deployment checks such a rule.
  const hasOperators =
    ENTRIES.connection.shape.routing_rule["~standard"].validate(entry.routing_rule) instanceof Promise;
  try {
    validate<unknown>(ENTRIES[kind], hasOperators ? { ...entry, routing_rule: null } : entry);
    return [];
  } catch (error) {
    if (error instanceof Refusal) return Object.entries(error.fields ?? {});
    throw error;
  }
}
