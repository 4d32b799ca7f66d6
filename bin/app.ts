/** The CDK app of a checkout. It builds what an installed package brings ready-made. */
import { App, Stack, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { ensureAppBuilt } from "../frontend/build.ts";
import { bundleFunctions } from "../lib/aws/bundle.ts";
import { propsFromContext } from "../lib/aws/context.ts";
import { SettingsError } from "../lib/aws/settings.ts";
import { Hookrail } from "../lib/index.ts";
import { StartupError } from "../lib/local/startup-error.ts";

await Promise.all([bundleFunctions(), ensureAppBuilt()]);

const app = new App();
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
const stack = new Stack(app, "Hookrail", {
  stackName: app.node.tryGetContext("stackName") || undefined,
  description: "Hookrail, a webhook gateway",
  // Looking up a VPC needs both. Without credentials the account is unset, and the template suits any.
  env: { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION },
});

try {
  new Hookrail(stack, "Hookrail", propsFromContext(stack));
} catch (error) {
  if (!(error instanceof SettingsError || error instanceof StartupError)) throw error;
  console.error(error.message);
  process.exit(1);
}
