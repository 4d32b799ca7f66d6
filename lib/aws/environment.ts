import { Stack } from "aws-cdk-lib";
import { SETTINGS_VARIABLE, type Settings } from "../../functions/core/platform/settings.ts";
import { METRICS_SLICE_SECONDS } from "../topology.ts";
import type { Messaging } from "./messaging.ts";
import type { HookrailProps } from "./props.ts";
import { SettingsError } from "./settings.ts";
import type { Storage } from "./storage.ts";

/** Lambda's environment holds 4 KB. This is what is left when every generated name is as long as AWS allows. */
const CHOSEN_BYTES = 1300;

/** The environment of every function. */
export function environmentOf(
  config: HookrailProps,
  { table, bucket, key }: Storage,
  messaging: Messaging,
  urls: Pick<Settings, "ingestUrl" | "appUrl">,
  targetsSecretId: string,
): Record<string, string> {
  const { ownerEmail, mailFrom, workerConcurrency, allowCidrs = [], githubSecretArn: secretId } = config;
  const { githubUrl: url = "https://github.com", githubApiUrl: apiUrl = "https://api.github.com" } = config;
  const chosen = {
    ...urls,
    allowCidrs,
    tenantAllowCidrs: config.tenantAllowCidrs,
    ownerEmail,
    mailFrom,
    workerConcurrency,
    verboseLogs: config.verboseLogs,
    trafficMetrics: config.dashboard,
    github: secretId ? { secretId, url, apiUrl } : undefined,
  };
  const size = Buffer.byteLength(JSON.stringify(chosen));
  if (size > CHOSEN_BYTES) {
    throw new SettingsError(
      `The settings take ${size} bytes, and Lambda's environment has room for ${CHOSEN_BYTES}. Give allowCidrs fewer, wider ranges.`,
    );
  }

  const queues = Object.entries(messaging.queues).map(([name, queue]) => [
    name,
    { url: queue.queueUrl, arn: queue.queueArn },
  ]);
  const settings: Settings = {
    ...chosen,
    tableName: table.tableName,
    bucketName: bucket.bucketName,
    keySecretId: key.secretArn,
    targetsSecretId,
    queues: Object.fromEntries(queues),
    scheduler: {
      groupName: messaging.scheduleGroup.ref,
      roleArn: messaging.scheduleRole.roleArn,
      deadLetterArn: messaging.scheduleDeadLetters.queueArn,
    },
    privatePorts: [],
    metricsSliceSeconds: METRICS_SLICE_SECONDS.aws,
  };
  return { [SETTINGS_VARIABLE]: Stack.of(messaging).toJsonString(settings) };
}
