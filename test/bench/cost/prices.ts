/**
 * The one price table: us-east-1, on demand, first tier, arm64, with no free tier deducted. The prices are second-hand.
 * Most are from a third party's reading of AWS's price list files on 2026-10-13, and those of SQS from a published
 * summary of March 2026.
 */
import { sum } from "../rig/statistics.ts";

/** Dollars for a million of each. These are the request charges. */
const REQUEST_PRICES = {
  apiRequests: 1,
  invocations: 0.2,
  sqsRequests: 0.4,
  sqsFifoRequests: 0.5,
  tableWrites: 0.625,
  indexWrites: 0.625,
  reads: 0.125,
  s3Writes: 5,
  s3Reads: 0.4,
  schedules: 1,
};

/** Dollars. */
export const PRICES = {
  lambdaGbSecond: 0.0000133334,
  tableGbMonth: 0.25,
  tableBackupGbMonth: 0.2,
  s3GbMonth: 0.023,
  logsGb: 0.5,
  logsGbMonth: 0.03,
  transferGb: 0.09,
  cloudFrontRequest: 0.000001,
  secretMonth: 0.4,
  customMetricMonth: 0.3,
  alarmMetricMonth: 0.1,
};

export type Usage = Partial<Record<keyof typeof REQUEST_PRICES | "gbSeconds" | "logBytes", number>>;

/** The request charges of `usage`. */
export function dollars(usage: Usage) {
  return sum(Object.entries(REQUEST_PRICES).map(([charge, price]) => (usage[charge] ?? 0) * price)) / 1e6;
}

export function combined(...usages: Usage[]): Usage {
  const total = {};
  for (const [charge, count] of usages.flatMap((usage) => Object.entries(usage ?? {}))) {
    total[charge] = (total[charge] ?? 0) + count;
  }
  return total;
}

export function times(factor: number, usage: Usage): Usage {
  return Object.fromEntries(Object.entries(usage).map(([charge, count]) => [charge, count * factor]));
}
