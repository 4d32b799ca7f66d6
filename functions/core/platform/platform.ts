import { AwsHttpHandler } from "./aws-http.ts";
import { type Clock, SECOND, systemClock } from "./clock.ts";
import { sampledLog } from "./log-sampling.ts";
import { PAGE_SIZES, type PageSizes } from "./page-sizes.ts";
import type { Settings } from "./settings.ts";
import { cloudWatchMeter, jsonLog, type Log, type Meter } from "./telemetry.ts";

export type AwsService = "dynamodb" | "sqs" | "s3" | "scheduler" | "secretsmanager" | "ses" | "sts";

/** Everything that a function takes from the world around it. Lambda supplies one, the local host another. */
export interface Platform {
  clock: Clock;
  log: Log;
  meter: Meter;
  pageSizes: PageSizes;
  resolveHost(hostname: string): Promise<string[]>;
  awsClient<Client>(service: AwsService, Constructor: new (config: object) => Client, config?: object): Client;
}

export async function resolveWithDns(hostname: string): Promise<string[]> {
  // Loaded here, since ingest seldom needs it and every module adds to a cold start.
  const found = await process.getBuiltinModule("node:dns/promises").lookup(hostname, { all: true });
  return found.map(({ address }) => address);
}

/** By default, the SDK works out its steps and its endpoint's settings anew for each call. */
export const SDK_CACHES = { cacheMiddleware: true, cacheEndpoints: true };

/** The SDK waits for ever by default. A stalled call must fail while there is still time to answer or retry. */
export function awsTimeouts(ms: number): object {
  return { connectionTimeout: ms, requestTimeout: ms, throwOnRequestTimeout: true };
}

/**
 * How long one try of an AWS call may take. The SDK makes up to four, which must all fit in the function's time limit.
 * Ingest's is the shortest, because some providers wait only ten seconds and never send a webhook again.
 */
const TRY_TIMEOUTS: Record<string, number> = { ingest: 2 * SECOND, api: 4 * SECOND };
const WORKER_TRY_TIMEOUT = 8 * SECOND;

export function lambdaPlatform(functionName: string, settings: Settings): Platform {
  const timeout = TRY_TIMEOUTS[functionName] ?? WORKER_TRY_TIMEOUT;
  const log = jsonLog(functionName);
  return {
    clock: systemClock,
    log: settings.verboseLogs ? log : sampledLog(log),
    meter: cloudWatchMeter(settings.tableName, settings.trafficMetrics),
    pageSizes: PAGE_SIZES,
    resolveHost: resolveWithDns,
    awsClient: (_service, Constructor, config) =>
      new Constructor({ ...SDK_CACHES, requestHandler: new AwsHttpHandler(timeout), ...config }),
  };
}
