/** Reads what people type into a form. Each reader names `field` when it refuses. */
import { fieldError } from "../api/errors.ts";

type Pairs = Record<string, string>;

/** One `Name: value` on each line. */
export function readHeaders(field: string, text: string): Pairs {
  return readPairs(
    field,
    text,
    (line) => split(line, ":", "Name: value"),
    (name) => name.toLowerCase(),
  );
}

/** One `NAME=value` on each line, as in a `.env` file. */
export function readVariables(field: string, text: string): Pairs {
  const read = (line: string): Line => {
    const pair = split(line.replace(/^\s*export\s+/, ""), "=", "NAME=value");
    if (typeof pair === "string") return pair;
    const value = unquoted(pair[1]);
    return value === undefined ? "has quotes that do not enclose the whole value" : [pair[0], value];
  };
  return readPairs(field, text.replace(/^[ \t]*#.*/gm, ""), read, (name) => name);
}

export function headerLines(headers: Pairs = {}): string {
  return Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");
}

/** A line's name and value, or what is wrong with it. */
type Line = [name: string, value: string] | string;

function readPairs(
  field: string,
  text: string,
  read: (line: string) => Line,
  identity: (name: string) => string,
): Pairs {
  const pairs = new Map<string, [string, string]>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === "") continue;
    const pair = read(line);
    if (typeof pair === "string") throw fieldError(field, `line ${index + 1} ${pair}`);
    const [name] = pair;
    if (pairs.has(identity(name))) throw fieldError(field, `line ${index + 1} names ${name} a second time`);
    pairs.set(identity(name), pair);
  }
  return Object.fromEntries(pairs.values());
}

function split(line: string, separator: string, form: string): Line {
  const at = line.indexOf(separator);
  const name = line.slice(0, Math.max(at, 0)).trim();
  return name === "" ? `must read ${form}` : [name, line.slice(at + 1).trim()];
}

export const OPENING_QUOTE = /^["'“‘]/;

/** Double quotes hold a JSON string, which can spell any value. */
export function unquoted(text: string): string | undefined {
  if (!OPENING_QUOTE.test(text)) return text;
  if (!text.startsWith('"')) return /^(?:'([^']*)'|“([^”]*)”|‘([^’]*)’)$/.exec(text)?.slice(1).join("");
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const ESCAPES = new Map([
  ["\\n", "\n"],
  ["\\r", "\r"],
  ["\\t", "\t"],
  ["\\\\", "\\"],
]);

/** Makes line breaks and tabs visible, as `\n`, `\r` and `\t`. */
export function withEscapes(text: string): string {
  return text.replace(/[\n\r\t\\]/g, (character) => JSON.stringify(character).slice(1, -1));
}

export function readEscapes(field: string, text: string): string {
  return text.replace(/\\.?/gs, (typed) => {
    const character = ESCAPES.get(typed);
    if (character === undefined)
      throw fieldError(field, `holds ${typed}; write \\n for a line break, or \\\\ for a backslash`);
    return character;
  });
}

/** Words apart by spaces, commas or lines. Null if there are none. */
export function readWords(text: string): string[] | null {
  return text.match(/[^\s,]+/g);
}

/** Null if blank. Anything unreadable is refused, because JSON would turn NaN into null and clear the setting. */
export function readNumber(field: string, text: string): number | null {
  if (text.trim() === "") return null;
  if (!/^\d{1,15}$/.test(text.trim())) throw fieldError(field, "must be a whole number, in digits only");
  return Number(text);
}

/** JSON is checked, and then sent as it was typed: writing it out again would round its large numbers. */
export function checkedJson(field: string, text: string): string {
  try {
    JSON.parse(text);
    return text;
  } catch (error) {
    throw fieldError(field, `is not valid JSON: ${(error as Error).message}`);
  }
}
