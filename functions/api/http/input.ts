/** Reads and validates what a request carries. Every refusal names the field and the cause. */
import type { Context } from "hono";
import { z } from "zod";
import { parseExactly } from "../../core/events/rules/language.ts";
import { damage } from "../../core/message/damage.ts";
import { MAX_JSON_DEPTH } from "../../core/message/json-scanner.ts";
import { invalid, Refusal } from "../../core/platform/refusal.ts";
import { nestsTooDeep } from "./nesting.ts";

export const MAX_REQUEST_BYTES = 1024 * 1024;

export interface BodySpec<T> {
  schema: z.ZodType<T>;
  /** The body may also come as `{[wrapper]: ...}`. */
  wrapper?: string;
  /** The resource as it is read. Its fields that cannot be written are ignored, so that a reply can be sent back. */
  resource?: z.ZodObject;
  maxBytes?: number;
}

/** What a call without fields takes, so that one sent to it is refused and not ignored. */
const NO_FIELDS: BodySpec<unknown> = { schema: z.strictObject({}) };

/** These only shape a list. Any other parameter narrows it, so a blank one must not be read as "everything". */
const MAY_BE_BLANK = ["cursor", "limit", "sort", "window"];

export async function readBody(c: Context, spec = NO_FIELDS): Promise<{ body: unknown; text: string }> {
  const bytes = await c.req.arrayBuffer();
  const limit = spec.maxBytes ?? MAX_REQUEST_BYTES;
  if (bytes.byteLength > limit)
    throw new Refusal("payload_too_large", `The request is above the limit of ${limit} bytes.`);

  // The adapter's own Content-Length is of the bytes as it got them.
  const damaged = bytes.byteLength > 0 && damage(c.env.event, bytes.byteLength);
  if (damaged) throw new Refusal("bad_request", `${damaged} JSON must be UTF-8.`);
  const { text, value } = parseJson(bytes);
  const fields = unwrap(value, spec.wrapper);
  const writable = (spec.schema as unknown as z.ZodObject).shape ?? {};
  const isReadOnly = (name: string): boolean =>
    Object.hasOwn(spec.resource?.shape ?? {}, name) && !Object.hasOwn(writable, name);
  const given = Object.fromEntries(Object.entries(fields).filter(([name]) => !isReadOnly(name)));
  return { body: await validateAsync(spec.schema, given), text };
}

export async function readQuery<T>(c: Context, schema: z.ZodType<T> | undefined): Promise<T | undefined> {
  const parameters = new URL(c.req.url).searchParams;
  for (const name of parameters.keys()) {
    if (!schema)
      throw invalid(
        name,
        `is a query parameter, and this call takes ${c.req.method === "POST" ? "its fields in the body" : "none"}`,
      );
    if (parameters.getAll(name).length > 1) throw invalid(name, "is given more than once");
    if (!parameters.get(name)?.trim() && !MAY_BE_BLANK.includes(name)) {
      throw invalid(name, "must not be blank; leave it out to match everything");
    }
  }
  return (
    schema && validateAsync(schema, Object.fromEntries([...parameters].filter(([, value]) => value.trim() !== "")))
  );
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): T {
  return accepted(schema.safeParse(value, { error: describe }));
}

/** For a schema that may hold a rule, whose patterns are checked by an engine that is loaded on demand. */
export async function validateAsync<T>(schema: z.ZodType<T>, value: unknown): Promise<T> {
  return accepted(await schema.safeParseAsync(value, { error: describe }));
}

function accepted<T>(parsed: z.ZodSafeParseResult<T>): T {
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.flatMap(problemsOf).slice(0, 10);
  const message = problems.map(([field, problem]) => `${field} ${problem}`).join("; ");
  throw new Refusal("validation_failed", message, Object.fromEntries(problems));
}

function parseJson(bytes: ArrayBuffer): { text: string; value: unknown } {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    if (nestsTooDeep(text)) throw new Error(`it nests deeper than ${MAX_JSON_DEPTH} levels`);
    return { text, value: text.trim() === "" ? {} : parseExactly(text) };
  } catch (error) {
    throw new Refusal("bad_request", `The body is not valid JSON: ${(error as Error).message}`);
  }
}

function unwrap(value: unknown, wrapper: string | undefined): object {
  const isObject = (each: unknown): each is Record<string, unknown> =>
    typeof each === "object" && each !== null && !Array.isArray(each);
  if (!isObject(value)) throw new Refusal("bad_request", "The body must be a JSON object.");
  if (wrapper === undefined || !Object.hasOwn(value, wrapper)) return value;
  const { [wrapper]: inner, ...beside } = value;
  const [stray] = Object.keys(beside);
  if (stray !== undefined) throw invalid(stray, `must be inside ${wrapper}`);
  if (!isObject(inner)) throw invalid(wrapper, "must be an object");
  return inner;
}

function problemsOf(issue: z.core.$ZodIssue): [field: string, problem: string][] {
  const name = (...more: string[]): string => [...issue.path, ...more].join(".").slice(0, 200) || "The body";
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => [name(key), "is not a known field"]);
  return [[name(), issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message]];
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  const unit = { string: " characters", array: " entries" }[issue.origin as string] ?? "";
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of: ${issue.values.join(", ")}`;
    case "too_small":
      return unit && issue.minimum === 1 ? "must not be empty" : `must be at least ${issue.minimum}${unit}`;
    case "too_big":
      return `must be at most ${issue.maximum}${unit}`;
    default:
      return undefined;
  }
}
