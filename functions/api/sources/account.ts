/** The settings of the presets that verify with a fetched key. */
import { z } from "zod";
import type { AccountSettings, Source, SourceSecrets } from "../../core/config/source.ts";
import { invalid } from "../../core/platform/refusal.ts";
import { ACCOUNT_FIELDS, takesSecret } from "../../core/providers/account.ts";
import { presetOf } from "../../core/providers/catalogue.ts";
import { patched } from "../http/patch.ts";
import { choice, clearable, line } from "../http/schema.ts";

const ENVIRONMENTS = ["production", "sandbox"] as const;

/** The region becomes part of a host name, so it must not be able to spell an S3 endpoint such as `s3-us-west-2`. */
const TOPIC_ARN = /^arn:aws(-cn|-us-gov)?:sns:[a-z]{2}(-gov)?-[a-z]+-\d{1,2}:\d{12}:[\w-]{1,256}$/;

export const accountInput = {
  verification_topic_arns: z
    .array(line(400).regex(TOPIC_ARN, "must be a topic's ARN, such as arn:aws:sns:us-east-1:123456789012:orders"))
    .max(100, "can have at most 100 topics")
    .nullable()
    .optional(),
  verification_webhook_id: clearable(
    line(50).regex(/^\w+$/, "must be the webhook's ID, such as 9XL90610J3647323C, and not an event's"),
  ),
  verification_service_account: clearable(
    line(254)
      .toLowerCase()
      .regex(/^[^\s@]+@[^\s@]+\.gserviceaccount\.com$/, "must be an address that ends in .gserviceaccount.com"),
  ),
  verification_audience: clearable(line(500)),
  verification_client_id: clearable(line(100).regex(/^\w+$/, "must be letters and digits")),
  verification_environment: clearable(choice(ENVIRONMENTS)),
};

const AccountOutput = z.object({
  verification_topic_arns: z.array(z.string()),
  verification_webhook_id: z.string().nullable(),
  verification_service_account: z.string().nullable(),
  verification_audience: z.string().nullable(),
  verification_client_id: z.string().nullable(),
  verification_environment: z.enum(ENVIRONMENTS).nullable(),
});

export const accountOutput = AccountOutput.shape;

export function editedAccount(
  given: z.output<z.ZodObject<typeof accountInput>>,
  current: AccountSettings = {},
): AccountSettings | undefined {
  const account = {
    topicArns: patched(given.verification_topic_arns, current.topicArns, (arns) =>
      arns.length > 0 ? [...new Set(arns)] : undefined,
    ),
    webhookId: patched(given.verification_webhook_id, current.webhookId),
    serviceAccount: patched(given.verification_service_account, current.serviceAccount),
    audience: patched(given.verification_audience, current.audience),
    clientId: patched(given.verification_client_id, current.clientId),
    environment: patched(given.verification_environment, current.environment),
  };
  return Object.values(account).some(Boolean) ? account : undefined;
}

export function checkAccount({ provider, account = {} }: Source, { secret, token }: SourceSecrets): void {
  const preset = presetOf(provider);
  const { required = [], optional = [] } = preset?.fetchedKey ?? {};
  const names = Object.keys(ACCOUNT_FIELDS) as (keyof AccountSettings)[];
  const stray = names.find((name) => account[name] && ![...required, ...optional].includes(name));
  if (stray) {
    const whom = provider ?? "a source without a provider";
    throw invalid(ACCOUNT_FIELDS[stray], `does not apply to ${whom}; set it to null`);
  }
  if (secret && !takesSecret(preset)) {
    const needed = required.map((name) => ACCOUNT_FIELDS[name]).join(" and ");
    throw invalid("verification_secret", `does not apply to ${provider}, which needs ${needed}; set it to null`);
  }
  if (account.audience?.includes(token)) {
    throw invalid(
      "verification_audience",
      "would show the ingest URL to viewers. Leave it blank, which means that URL",
    );
  }
}

export function presentAccount({ account = {} }: Source): z.output<typeof AccountOutput> {
  return {
    verification_topic_arns: account.topicArns ?? [],
    verification_webhook_id: account.webhookId ?? null,
    verification_service_account: account.serviceAccount ?? null,
    verification_audience: account.audience ?? null,
    verification_client_id: account.clientId ?? null,
    verification_environment: account.environment ?? null,
  };
}
