/** Limits of the AWS account, which only the operator's credentials can read. */
import { QUEUES } from "../../topology.ts";
import type { Stack } from "../stack.ts";
import { type Check, type Finding, pass, skipped, warn } from "./check.ts";

const WORKERS = Object.values(QUEUES).reduce((sum, { maxConcurrency }) => sum + maxConcurrency, 0);

/** What a burst of webhooks and a few people in the app need, beside busy workers. */
const HEADROOM = 50;

export const lambdaQuota = withStack("lambda_quota", async ({ config }) => {
  const { GetAccountSettingsCommand, LambdaClient } = await import("@aws-sdk/client-lambda");
  const { AccountLimit } = await new LambdaClient(config).send(new GetAccountSettingsCommand());
  const free = AccountLimit?.UnreservedConcurrentExecutions ?? 0;
  if (free >= WORKERS + HEADROOM) return pass(`${free} functions may run at once.`);
  return warn(
    `Only ${free} functions may run at once, and workers can take ${WORKERS}. A burst of webhooks would be refused.`,
    'In Service Quotas, ask for 1,000 of Lambda\'s "Concurrent executions".',
  );
});

export const mail = withStack("mail", async ({ config, settings }) => {
  if (!settings.mailFrom) return skipped("The stack sends no mail.", "Set mailFrom to get alerts by mail.");
  const { GetAccountCommand, SESv2Client } = await import("@aws-sdk/client-sesv2");
  const account = await new SESv2Client(config).send(new GetAccountCommand());
  if (!account.SendingEnabled) return warn("SES has paused this account's sending.", "See the SES account dashboard.");
  if (account.ProductionAccessEnabled) return pass("SES is out of its sandbox.");
  return warn(
    "SES is in its sandbox, so alerts reach only verified addresses.",
    "Request production access in the SES console, or verify each admin's address.",
  );
});

function withStack(name: string, inspect: (stack: Stack) => Promise<Finding>): Check {
  return {
    name,
    async run({ options: { stack, region } }) {
      if (stack === undefined) return skipped("It needs your AWS credentials.", "Add --stack <name>.");
      const { explained, openStack } = await import("../stack.ts");
      return explained("The account's limits cannot be read", inspect(await openStack(stack, region)));
    },
  };
}
