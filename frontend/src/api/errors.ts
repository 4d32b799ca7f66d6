import { mayPass } from "../../../lib/client/transport.ts";
import { labelOf, withLabels } from "../text/labels.ts";

interface Details {
  message: string;
  code?: string;
  fields?: Record<string, string>;
  logs?: string[];
}

/** A refusal by the API, or a problem that the app found in a field before asking. It names fields by their labels. */
export class ApiError extends Error {
  /** Zero if no reply arrived. */
  readonly status: number;
  readonly code?: string;
  /** The problem with each field, by its dot path. */
  readonly fields: Record<string, string>;
  /** What a transform printed before it failed. */
  readonly logs: string[];

  constructor(status: number, { message, code, fields = {}, logs = [] }: Details) {
    // A transform's error quotes its author's code, whose names must stay as they are.
    const reword = code === "transformation_failed" || "transformation" in fields ? String : withLabels;
    const problems = Object.entries(fields).map(([name, problem]) => [name, reword(problem)] as const);
    super(problems.map(([name, problem]) => `${labelOf(name)} ${problem}`).join("; ") || reword(message));
    this.status = status;
    this.code = code;
    this.fields = Object.fromEntries(problems);
    this.logs = logs;
  }
}

export function fieldError(field: string, problem: string): ApiError {
  return new ApiError(422, { message: problem, fields: { [field]: problem } });
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** The same call may succeed later. If it was a write, it may also have been carried out already. */
export function isTransient(error: unknown): boolean {
  return error instanceof ApiError && mayPass(error);
}
