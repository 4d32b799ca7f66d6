import { isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_INFLATED_BYTES = 16 * 1024 * 1024;
export const MAX_JSON_DEPTH = 500;

/** A JSON number, kept as the digits that were sent. */
export class Digits {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Json = string | boolean | null | Digits | Json[] | { [name: string]: Json };

/** A body as rules, dedupe keys, search and transforms read it. The bytes themselves are never changed. */
export class BodyView {
  readonly #bytes: Uint8Array;
  #text: string | undefined;
  #parsed: { value: unknown } | undefined;
  #json: { value: Json | undefined } | undefined;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** Inflated if it is gzip, and without a BOM. */
  get text(): string {
    this.#text ??= new TextDecoder().decode(inflated(this.#bytes));
    return this.#text;
  }

  /** If not, `text` has U+FFFD in place of what could not be read. */
  get isUtf8(): boolean {
    return isUtf8(inflated(this.#bytes));
  }

  get isJson(): boolean {
    return this.#rough !== undefined;
  }

  /** Undefined unless the content is JSON within the limits, whatever type it was declared as. */
  get json(): Json | undefined {
    this.#json ??= { value: this.isJson ? JSON.parse(this.text, keepDigits) : undefined };
    return this.#json.value;
  }

  get isObject(): boolean {
    return isContainer(this.#rough) && !Array.isArray(this.#rough);
  }

  at(path: string): Json | undefined {
    const value = follow(this.#rough, path);
    return typeof value === "number" || isContainer(value) ? (follow(this.json, path) as Json) : (value as Json);
  }

  /** With numbers rounded. Keeping their digits makes parsing several times slower, and most look-ups want text. */
  get #rough(): unknown {
    this.#parsed ??= { value: parse(this.text) };
    return this.#parsed.value;
  }

  /** The value at a dot path as text: a string as it is, anything else as compact JSON. */
  textAt(path: string): string | undefined {
    const value = this.at(path);
    return value === undefined || typeof value === "string" ? value : stringify(value);
  }
}

export function stringify(value: Json): string {
  return JSON.stringify(value, (_name, inner) => (inner instanceof Digits ? JSON.rawJSON(inner.text) : inner));
}

export function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < json.length; i++) {
    const char = json[i];
    if (inString) {
      if (char === "\\") i++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "}" || char === "]") depth--;
    else if ((char === "{" || char === "[") && ++depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}

function follow(root: unknown, path: string): unknown {
  let value = root;
  for (const name of path.split(".")) {
    const isLength = Array.isArray(value) && name === "length";
    if (!isContainer(value) || isLength || !Object.hasOwn(value, name)) return undefined;
    value = value[name];
  }
  return value;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !(value instanceof Digits);
}

function inflated(bytes: Uint8Array): Uint8Array {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_INFLATED_BYTES });
  } catch {
    return bytes;
  }
}

function parse(text: string): unknown {
  try {
    return nestsTooDeep(text) ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" ? new Digits(context?.source ?? String(value)) : value;
}
