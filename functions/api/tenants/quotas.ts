/** Tenants are strangers. These keep one from running up the bill, delaying the others or flooding a third party. */
import type { Context } from "hono";
import { SECOND } from "../../core/platform/clock.ts";
import { Refusal } from "../../core/platform/refusal.ts";
import { nextWindow, type Quota, RateWindows } from "../../core/work/rate-window-store.ts";
import type { TenantAccess } from "./access.ts";

/** Shared by all of a tenant's tokens. The operator's own calls are not counted. */
export const QUOTAS = {
  calls: { count: 600, period: "minute" },
  /** Reads that may look through many events. */
  searches: { count: 120, period: "minute" },
  changes: { count: 60, period: "minute" },
  tests: { count: 30, period: "hour" },
  /** Each can lead to another pause, and so to an alert. */
  resumes: { count: 30, period: "hour" },
  /** Creates and moves. Each starts with a clean record of failures, so it too can lead to another alert. */
  URLs: { count: 60, period: "hour" },
  retries: { count: 120, period: "hour" },
  replays: { count: 10, period: "hour" },
} satisfies Record<string, Quota>;

export async function spend({ scope, session }: TenantAccess, c: Context, what: keyof typeof QUOTAS): Promise<void> {
  const quota = QUOTAS[what];
  if (!session || (await new RateWindows(scope).grant(what, quota))) return;
  const seconds = Math.ceil((nextWindow(quota, scope.now()) - scope.now()) / SECOND);
  c.header("retry-after", String(seconds));
  const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} minutes` : `${seconds} seconds`;
  throw new Refusal("rate_limited", `The limit is ${quota.count} ${what} per ${quota.period}. Try again in ${wait}.`);
}
