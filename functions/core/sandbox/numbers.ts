import { randomBytes } from "node:crypto";

/** A string, with its colon if it is a name, or a number. The text must be valid JSON. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;

/** A double holds this many significant digits for certain. */
const EXACT_DIGITS = 15;

const MAX_GROWTH = 16 * 1024 * 1024;

/**
 * Carries JSON numbers through JavaScript for one run. An integer beyond 2^53 crosses as a marked string, and is
 * a BigInt inside. Any other number is a double inside, and gets its spelling back on the way out: `10.50` under
 * the name that it came with, and one with more digits than a double holds under any name.
 */
export class Numbers {
  /** Random, so that no string of an event can pass for a number. */
  readonly marker = randomBytes(8).toString("hex");
  /** Null where the input spelled one value in two ways. */
  readonly #spellings = new Map<string, string | null>();

  learn(json: string): void {
    rewrite(json, (digits, name) => {
      const value = nearest(digits);
      if (String(value) === digits || isBigInteger(digits)) return;
      this.#spellings.set(`${name}${value}`, digits);
      const significant = digits.replace(/e.*|\D/gi, "").match(/[1-9](.*[1-9])?/)?.[0] ?? "";
      if (significant.length > EXACT_DIGITS) this.#spellings.set(String(value), digits);
    });
    if (this.#spellings.size === 0) return;
    rewrite(json, (digits, name) => {
      for (const key of [`${name}${nearest(digits)}`, String(nearest(digits))]) {
        if ((this.#spellings.get(key) ?? digits) !== digits) this.#spellings.set(key, null);
      }
    });
  }

  mark(json: string): string {
    if (!/\d{16}|\de\+?\d{3}/i.test(json)) return json;
    return rewrite(json, (digits) => {
      if (isBigInteger(digits)) return `"${this.marker}${digits}"`;
      return Number.isFinite(Number(digits)) ? digits : String(nearest(digits));
    });
  }

  restore(json: string): string {
    let growth = 0;
    const respell = (digits: string, name: string): string => {
      const spelling = this.#spellings.get(name + digits) ?? this.#spellings.get(digits) ?? digits;
      growth += spelling.length - digits.length;
      if (growth > MAX_GROWTH) throw new Error("The JSON is too large.");
      return spelling;
    };
    const respelled = this.#spellings.size > 0 ? rewrite(json, respell) : json;
    return respelled.includes(this.marker)
      ? respelled.replace(new RegExp(`"${this.marker}(-?\\d+)"`, "g"), "$1")
      : respelled;
  }
}

/** Never infinite, which JSON would write as null. */
function nearest(digits: string): number {
  return Math.max(-Number.MAX_VALUE, Math.min(Number(digits), Number.MAX_VALUE));
}

function isBigInteger(digits: string): boolean {
  return !Number.isSafeInteger(Number(digits)) && /^-?\d+$/.test(digits);
}

/** `name` is the last one before the number, in its quotes. */
function rewrite(json: string, change: (digits: string, name: string) => string | undefined): string {
  let name = '""';
  return json.replace(TOKEN, (token: string, string?: string, colon?: string) => {
    if (string === undefined) return change(token, name) ?? token;
    if (colon) name = string;
    return token;
  });
}
