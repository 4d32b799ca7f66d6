/**
 * The words of the API reference are kept apart from the routes and schemas, in one file for each topic. So one text
 * serves a field in a create, an update and a reply, and none of it is loaded until the document is asked for.
 *
 * Texts are Markdown, of which the app draws paragraphs, lists, code and bold. It links code that names a call, such
 * as `GET /events`. Ranges and defaults that a schema declares are shown beside a text, and need not be repeated.
 */
import type { z } from "zod";
import { DAY, HOUR, MINUTE, SECOND } from "../../core/platform/clock.ts";

export interface Topic {
  title: string;
  about: string;
  /** What there is to say beyond each route's summary, by its first method and its path, in reading order. */
  operations: Record<string, string>;
  /** Where two of them describe the same field, the later wins. */
  schemas: SchemaTexts[];
}

export interface SchemaTexts {
  of: z.ZodType[];
  /** Describes the first of them, and gives it an entry of its own in the reference. */
  about?: string;
  /** The dot path of the object that holds the fields, if that is not the schema itself. */
  within?: string;
  /** By dot path, which passes through lists. Each must be in at least one of the schemas. */
  fields: Record<string, string>;
}

/** A text followed by the meaning of each value of an enumeration. */
export function values<Value extends string>(text: string, meanings: Record<Value, string>): string {
  return [`${text}\n`, ...Object.entries(meanings).map(([value, meaning]) => `- \`${value}\`: ${meaning}`)].join("\n");
}

/** Takes out the indentation and the line breaks that a text has only because it is in source code. */
export function unwrapped(text: string): string {
  return text
    .trim()
    .replace(/^ +/gm, "")
    .replace(/(?<!\n)\n(?!\n|- )/g, " ");
}

export function count(number: number): string {
  return number.toLocaleString("en");
}

export function listed(items: string[], type: Intl.ListFormatType = "conjunction"): string {
  return new Intl.ListFormat("en-GB", { type }).format(items);
}

/** Alternatives, each as code. */
export function codes(names: string[]): string {
  return listed(
    names.map((name) => `\`${name}\``),
    "disjunction",
  );
}

export function duration(milliseconds: number): string {
  // One day reads better as 24 hours.
  const units = { ...(milliseconds > DAY && { day: DAY }), hour: HOUR, minute: MINUTE, second: SECOND };
  const [unit, number] = inLargestUnit(milliseconds, units) ?? ["millisecond", milliseconds];
  return number.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

export function size(bytes: number): string {
  const [unit, number] = inLargestUnit(bytes, { MiB: 2 ** 20, MB: 1e6, KiB: 2 ** 10, KB: 1e3 }) ?? ["bytes", bytes];
  return `${count(number)} ${unit}`;
}

/** The first of `units` of which `amount` is a whole number, and that number. */
function inLargestUnit(amount: number, units: Record<string, number>): [unit: string, number: number] | undefined {
  const [unit, length = 1] = Object.entries(units).find(([, each]) => amount % each === 0) ?? [];
  return unit ? [unit, amount / length] : undefined;
}
