import type { Harness } from "./harness.ts";

export type Status = "pass" | "warn" | "fail" | "skipped";

export interface Finding {
  status: Status;
  /** What was seen. */
  detail: string;
  /** What to do about it. */
  advice?: string;
}

export interface Check {
  /** Scripts read it, so it never changes. */
  name: string;
  /** The check that must not fail for this one to mean anything. */
  needs?: string;
  run(harness: Harness): Promise<Finding>;
}

export function pass(detail: string): Finding {
  return { status: "pass", detail };
}

export function warn(detail: string, advice: string): Finding {
  return { status: "warn", detail, advice };
}

export function fail(detail: string, advice: string): Finding {
  return { status: "fail", detail, advice };
}

export function skipped(detail: string, advice?: string): Finding {
  return { status: "skipped", detail, advice };
}
