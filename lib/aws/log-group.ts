import { RemovalPolicy } from "aws-cdk-lib";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Construct } from "constructs";
import type { HookrailProps } from "./props.ts";

export function newLogGroup(scope: Construct, id: string, { logRetentionDays }: HookrailProps): LogGroup {
  return new LogGroup(scope, id, {
    retention: logRetentionDays ?? RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
}
