/** Field types that read input as people really type and paste it. */
import { z } from "zod";
import { pathProblem, tidyPath } from "../../core/message/field-path.ts";
import { isHeaderName, isHeaderValue, isReservedHeader } from "../../core/message/headers.ts";
import { parseTimeSpan } from "../../core/message/time-span.ts";
import { isId } from "../../core/platform/ids.ts";

export const ApiError = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    fields: z.record(z.string(), z.string()).optional(),
    logs: z.array(z.string()).optional(),
  }),
});

export const Time = z.string().meta({ format: "date-time" });

export const TextMap = z.record(z.string(), z.string());

/** Given to `max`, it skips the later checks of a text that is too long, since they could be slow on it. */
export const TOO_LONG = { abort: true };

/** One line of text, without the space around it. */
export function line(max = 200): z.ZodString {
  return z
    .string()
    .trim()
    .min(1)
    .max(max, TOO_LONG)
    .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), "must be one line, without control characters");
}

export const Name = line();

export function choice<const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number], Values[number]> {
  const normalise = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(normalise, z.enum(values)) as never;
}

/** Reads a number that came in quotes, as every number in a query does. */
export function unquoted(value: unknown): unknown {
  return typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
}

export function wholeNumber(min: number, max: number): z.ZodType<number, number> {
  return z.preprocess(unquoted, z.number().int().min(min).max(max)) as never;
}

/** An optional field that null clears. So does a blank, which is what an emptied form field sends. */
export function clearable<T, Input>(schema: z.ZodType<T, Input>): z.ZodOptional<z.ZodType<T | null, Input | null>> {
  const normalise = (value: unknown): unknown => (typeof value === "string" && value.trim() === "" ? null : value);
  return z.preprocess(normalise, schema.nullable()).optional() as never;
}

/** Refers to a record. One that does not exist is a 404, whatever its form. */
export const Reference = line(100);

/** Narrows a list. A mistyped one is refused, so that it is never taken for "nothing matches". */
export function idOf(prefix: Parameters<typeof isId>[0]): z.ZodString {
  return z
    .string()
    .trim()
    .refine((text) => isId(prefix, text), `is not an id that starts with ${prefix}_`);
}

export const MAX_IDS = 100;

export function idList(prefix: Parameters<typeof isId>[0]): z.ZodType<string[], string> {
  return z
    .string()
    .transform((text) => [...new Set(text.split(",").map((id) => id.trim()))].sort())
    .pipe(z.array(idOf(prefix)).max(MAX_IDS));
}

export function pageSize(usual = 50): z.ZodDefault<z.ZodType<number, number>> {
  return wholeNumber(1, 100).default(usual);
}

export function paging(prefix: Parameters<typeof isId>[0]) {
  return {
    limit: pageSize(),
    cursor: z
      .string()
      .refine((text) => isId(prefix, text), "is not a next_cursor of this list")
      .optional(),
  };
}

/** The ways to find records of a list by their names or ids. */
export function lookUp(prefix: Parameters<typeof isId>[0]) {
  return {
    name: Name.optional(),
    q: Name.optional(),
    ids: idList(prefix).optional(),
  };
}

export const NextCursor = z.string().nullable();

/** A date or a time as people write it, read as its first and its last millisecond. */
export const TimeSpan = z.string().transform((text, context) => {
  const span = parseTimeSpan(text);
  if (typeof span !== "string") return span;
  context.addIssue({ code: "custom", message: span });
  return z.NEVER;
});

/** One end of a range of time, so that a date covers its whole day. */
export function moment(end: "start" | "end"): z.ZodType<number, string> {
  const which = end === "start" ? "earliest" : "latest";
  return TimeSpan.transform((span) => span[end]).describe(
    `The ${which} time that counts. A date covers its whole day. It is UTC unless it has an offset.`,
  );
}

/** A body path, also as JavaScript, JSONPath and jq spell it: `$.items[0]["id"]` is saved as `items.0.id`. */
export function bodyPath(max?: number): z.ZodString {
  return line(max)
    .overwrite(tidyPath)
    .superRefine((path, context) => {
      const message = pathProblem(path);
      if (message) context.addIssue({ code: "custom", message });
    });
}

/** A header's name, else a body path. A name is often pasted with its colon. */
export const EventKey = bodyPath().overwrite((key) => key.replace(/(?<=.):$/, ""));

export const HeaderName = z.string().trim().max(200).refine(isHeaderName, "is not a valid header name");

export const MAX_HEADER_BYTES = 8192;

/** Not among the reserved headers, because a sender's own are forwarded. A fixed value could never verify. */
const SVIX_HEADER = /^svix-(id|timestamp|signature)$/i;

/** Headers that a user adds to the requests that the gateway sends. */
export const OwnHeaders = z
  .record(
    HeaderName.refine(
      (name) => !isReservedHeader(name.toLowerCase()) && !SVIX_HEADER.test(name),
      "is set by the gateway itself",
    ),
    z.string().trim().refine(isHeaderValue, "must be one line of Latin-1 text"),
  )
  .refine((headers) => JSON.stringify(headers).length <= MAX_HEADER_BYTES, `must be at most ${MAX_HEADER_BYTES} bytes`)
  .refine(hasDistinctNames, "name one header twice");

/** False if two names differ only in letter case. */
export function hasDistinctNames(map: object): boolean {
  const names = Object.keys(map);
  return new Set(names.map((name) => name.toLowerCase())).size === names.length;
}

export const Url = z.string().trim().min(1).max(2048);

/** A line that may come as a number, like a customer's id or a key in YAML. */
export function label(max?: number): z.ZodType<string, string> {
  return z.preprocess((value) => (typeof value === "number" ? String(value) : value), line(max)) as never;
}

export const Tenant = label();

export const EventType = line().refine((type) => !/[\s*]/.test(type), "must not contain spaces or *");
