/** A connection's `retry_policy`: as it is given, stored and shown. */
import { z } from "zod";
import type { Connection } from "../../core/config/connection.ts";
import { type Destination, typeOf } from "../../core/config/destination.ts";
import {
  MAX_ATTEMPTS,
  MAX_SCHEDULE_SECONDS,
  type RetryPolicy,
  scheduleSeconds,
} from "../../core/config/retry-policy.ts";
import { invalid } from "../../core/platform/refusal.ts";
import { choice, clearable, wholeNumber } from "../http/schema.ts";

const STRATEGIES = ["linear", "exponential"] as const;

const BACKOFF_FIELDS = ["strategy", "interval", "max_attempts"] as const;

export const RetryPolicyInput = z.strictObject({
  strategy: clearable(choice(STRATEGIES)),
  interval: clearable(wholeNumber(1, MAX_SCHEDULE_SECONDS)),
  max_attempts: clearable(wholeNumber(1, MAX_ATTEMPTS)),
  schedule: clearable(
    z
      .array(wholeNumber(1, MAX_SCHEDULE_SECONDS))
      .min(1)
      .max(MAX_ATTEMPTS - 1, `must be at most ${MAX_ATTEMPTS - 1} waits, which make ${MAX_ATTEMPTS} attempts`),
  ),
  give_up_on: clearable(z.array(wholeNumber(300, 599)).max(300)),
});

export const ShownRetryPolicy = z.object({
  strategy: z.enum(STRATEGIES).optional(),
  interval: z.number().optional(),
  max_attempts: z.number().optional(),
  schedule: z.array(z.number()).optional(),
  give_up_on: z.array(z.number()).optional(),
});

/** Undefined is the default policy. */
export function retryPolicyOf(given: z.output<typeof RetryPolicyInput>): RetryPolicy | undefined {
  const present = BACKOFF_FIELDS.find((name) => given[name]);
  const missing = BACKOFF_FIELDS.find((name) => !given[name]);
  if (present && given.schedule) throw invalid(`retry_policy.${present}`, "cannot be used together with a schedule");
  if (present && missing) throw invalid(`retry_policy.${missing}`, "is required with the policy's other fields");
  const policy: RetryPolicy = {
    strategy: given.strategy ?? undefined,
    interval: given.interval ?? undefined,
    maxAttempts: given.max_attempts ?? undefined,
    schedule: given.schedule ?? undefined,
    giveUpOn: given.give_up_on?.length ? [...new Set(given.give_up_on)] : undefined,
  };
  if (scheduleSeconds(policy) > MAX_SCHEDULE_SECONDS) {
    throw policy.schedule
      ? invalid("retry_policy.schedule", "must add up to 7 days or less")
      : invalid("retry_policy", "must fit within 7 days; lower its interval or max_attempts");
  }
  return present || policy.schedule || policy.giveUpOn ? policy : undefined;
}

/** Asked whenever a connection is saved, since either its policy or its destination may be new. */
export function checkRetryPolicy({ retryPolicy }: Connection, destination: Destination): void {
  const type = typeOf(destination);
  if (retryPolicy?.schedule && type === "listener") {
    throw invalid("retry_policy.schedule", "does not apply to a listener, whose deliveries are not retried");
  }
  if (retryPolicy?.giveUpOn && type !== "http" && type !== "lambda") {
    throw invalid("retry_policy.give_up_on", `does not apply to a destination of type ${type}`);
  }
}

export function presentRetryPolicy(policy: RetryPolicy | undefined): z.output<typeof ShownRetryPolicy> | null {
  if (!policy) return null;
  const { strategy, interval, maxAttempts, schedule, giveUpOn } = policy;
  return { strategy, interval, max_attempts: maxAttempts, schedule, give_up_on: giveUpOn };
}
