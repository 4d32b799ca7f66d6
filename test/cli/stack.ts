import { CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { GetFunctionConfigurationCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { mockClient } from "aws-sdk-client-mock";
import { onTestFinished } from "vitest";

/** CloudFormation and Lambda as they would describe a stack called Hookrail with these settings. */
export function mockStack(settings: object) {
  const [cloudFormation, lambda] = [mockClient(CloudFormationClient), mockClient(LambdaClient)];
  onTestFinished(() => {
    for (const mock of [cloudFormation, lambda]) mock.restore();
  });
  const Outputs = [
    { OutputKey: "AppUrl", OutputValue: "https://app.example.com" },
    { OutputKey: "OperatorFunction", OutputValue: "Hookrail-api" },
  ];
  cloudFormation.on(DescribeStacksCommand, { StackName: "Hookrail" }).resolves({ Stacks: [{ Outputs }] });
  lambda
    .on(GetFunctionConfigurationCommand, { FunctionName: "Hookrail-api" })
    .resolves({ Environment: { Variables: { HOOKRAIL_SETTINGS: JSON.stringify(settings) } } });
  return { cloudFormation, lambda };
}
