import { DAY, HOUR, SECOND } from "../platform/clock.ts";

/** It has a `schedule`, or a `strategy` with its two numbers, or neither and then the default waits. */
export interface RetryPolicy {
  strategy?: "linear" | "exponential";
  /** Seconds. */
  interval?: number;
  maxAttempts?: number;
  /** Seconds before each retry. */
  schedule?: number[];
  /** Statuses after which there is no retry. */
  giveUpOn?: number[];
}

export const MAX_ATTEMPTS = 50;
export const MAX_SCHEDULE_SECONDS = (7 * DAY) / SECOND;

export const MAX_RETRY_AFTER = HOUR;

const DEFAULT_WAITS = [10, 60, 300, 1800, 7200];

/** Seconds before each retry, without jitter. There is one fewer than there are attempts. */
export function retryWaits({ strategy, interval = 0, maxAttempts = 1, schedule }: RetryPolicy = {}): number[] {
  if (!strategy) return schedule ?? DEFAULT_WAITS;
  return Array.from({ length: maxAttempts - 1 }, (_, retry) => interval * (strategy === "linear" ? 1 : 2 ** retry));
}

export function scheduleSeconds(policy: RetryPolicy): number {
  return retryWaits(policy).reduce((sum, wait) => sum + wait, 0);
}

export function isFinalStatus(policy: RetryPolicy | undefined, status: number | undefined): boolean {
  return policy?.giveUpOn?.some((final) => final === status) ?? false;
}

/** Milliseconds to wait after `tries` failed attempts, or undefined when the policy is used up. `random` is 0 to 1. */
export function nextWait(
  policy: RetryPolicy | undefined,
  tries: number,
  random: number,
  retryAfter = 0,
): number | undefined {
  const seconds = retryWaits(policy)[tries - 1];
  if (seconds === undefined) return undefined;
  return Math.round(Math.max(seconds * SECOND * (1 + random / 10), retryAfter));
}

/** The milliseconds that a 429 or a 503 asks for, up to an hour. Zero for any other reply. */
export function askedWait(reply: { status: number; headers: Record<string, string> } | undefined, now: number): number {
  if (reply?.status !== 429 && reply?.status !== 503) return 0;
  return Math.min(Math.round(parseRetryAfter(reply.headers["retry-after"], now)), MAX_RETRY_AFTER);
}

/** The milliseconds that a `Retry-After` asks for, in seconds or as a date. Zero if it is unreadable. */
export function parseRetryAfter(value: string | undefined, now: number): number {
  const text = value?.trim() ?? "";
  const wait = /^\d+(\.\d+)?$/.test(text) ? Number(text) * SECOND : Date.parse(text) - now;
  return Math.max(wait || 0, 0);
}
