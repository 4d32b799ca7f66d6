import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../../functions/core/platform/clock.ts";
import { lambdaQuota, mail } from "./account.ts";
import { type Finding, fail, pass, skipped } from "./check.ts";
import { delivery, lanes, retryChain, scheduler, transforms } from "./delivery.ts";
import { apiErrors, app, authorization, cookies, gateway } from "./front-door.ts";
import type { Harness } from "./harness.ts";
import { binaryBodies, challenge, credentials, gzip, ingest, latin1, requestLine, sizeLimit } from "./ingest.ts";
import { awsTargets } from "./targets.ts";

export type Result = Finding & { name: string };

const CHECKS = [
  ...[gateway, authorization, apiErrors, cookies, app],
  ...[ingest, binaryBodies, gzip, latin1, requestLine, credentials, challenge, sizeLimit],
  ...[lambdaQuota, mail, awsTargets],
  ...[delivery, lanes, transforms, retryChain, scheduler],
];

const CLEAN_UP_TRIES = 3;

/** Runs each check in turn until it is stopped, and then cleans up. */
export async function* runChecks(harness: Harness, stopping: AbortSignal): AsyncGenerator<Result> {
  /** For each check that could not pass, the one whose failure is the cause. */
  const causes = new Map<string | undefined, string>();
  for (const { name, needs, run } of CHECKS) {
    const cause = causes.get(needs);
    const finding = cause ? skipped(`It needs ${cause} to pass.`) : await run(harness).catch(unfinished);
    if (stopping.aborted) break;
    if (cause || finding.status === "fail") causes.set(name, cause ?? name);
    yield { name, ...finding };
  }
  yield { name: "clean_up", ...(await cleanUp(harness)) };
}

function unfinished({ message }: Error): Finding {
  return fail(message, "The check could not finish. Put that right, and run it again.");
}

async function cleanUp(harness: Harness): Promise<Finding> {
  for (let tries = 1; ; tries++) {
    try {
      await harness.clear();
      return pass("No temporary source or destination is left.");
    } catch (error) {
      const advice = `Delete the sources and destinations called "${harness.name}".`;
      if (tries === CLEAN_UP_TRIES) return fail((error as Error).message, advice);
      await setTimeout(tries * SECOND);
    }
  }
}
