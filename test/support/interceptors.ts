/** Ways to disturb the functions' AWS calls. `inspector.ts` has the functions that recognise a call. */
import type { AwsCall, Interceptor } from "./aws-calls.ts";

type Matches = (call: AwsCall) => boolean;

/** Holds the calls that match, before they are made, until `release`. */
export function holding(matches: Matches) {
  const [reached, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const interceptor: Interceptor = async (call, proceed) => {
    if (matches(call)) {
      reached.resolve();
      await released.promise;
    }
    return proceed();
  };
  return { interceptor, reached: reached.promise, release: released.resolve };
}

/** The calls that match are never made and never answered, as if their function had died. */
export function hanging(matches: Matches): Interceptor {
  return holding(matches).interceptor;
}

/** Fails the next `count` calls that match. */
export function failing(matches: Matches, count = Number.POSITIVE_INFINITY): Interceptor {
  return (call, proceed) => (matches(call) && count-- > 0 ? Promise.reject(new Error("Cut off")) : proceed());
}

/** Ingest's queue messages seem to be sent, and never arrive. */
export const losingWakeUps: Interceptor = async ({ user, service }, proceed) =>
  user === "ingest" && service === "sqs" ? {} : proceed();
