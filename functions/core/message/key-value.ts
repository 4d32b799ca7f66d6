/** Reads the value of a dedupe, ordering or search key from a request. */
import type { BodyView } from "./body-view.ts";
import { headerText } from "./header-text.ts";
import { type Headers, headerValue, REDACTED } from "./headers.ts";
import type { JsonValue } from "./json.ts";
import { nfc } from "./nfc.ts";

/** Bounds the memory that a key takes. */
const MAX_VALUES = 100_000;

/**
 * A dedupe or ordering key: a header if the request has one of that name, else a body path. One that is empty is
 * absent. So is one that could not be decoded, because different keys would then read the same.
 */
export function keyValue(key: string, headers: Headers, body: BodyView): string | undefined {
  const header = headerValue(headers, key);
  if (header !== undefined) return isReadable(header) ? header : undefined;
  // Where a path names several values, the key is all of them: two batches may well start with the same item.
  const texts = new Set<string>();
  let count = 0;
  for (const value of body.all(key)) {
    const text = keyText(value);
    if (text === undefined || ++count > MAX_VALUES) return undefined;
    texts.add(text);
  }
  if (body.wasCutShort(key)) return undefined;
  return texts.size > 1 ? JSON.stringify([...texts]) : [...texts][0];
}

/** A search key is read likewise, but each of its values counts by itself. Gives the first `most` different ones. */
export function keyValues(key: string, headers: Headers, body: BodyView, most: number): string[] {
  const header = headerValue(headers, key);
  if (header !== undefined) return isReadable(header) ? [headerText(header)] : [];
  const texts = new Set<string>();
  for (const value of body.all(key)) {
    const text = keyText(value);
    if (text !== undefined && texts.add(text).size === most) break;
  }
  return [...texts];
}

/** A header's own bytes never read as U+FFFD. It marks those that API Gateway could not decode. */
function isReadable(header: string): boolean {
  return header !== REDACTED && header.trim() !== "" && !/[\uFFFD\p{Surrogate}]/u.test(header);
}

function keyText(value: JsonValue): string | undefined {
  const text = value.exactText;
  const isEmpty = value.kind === "null" || text === "{}" || text === "[]" || !text?.trim();
  return text === undefined || isEmpty ? undefined : nfc(text);
}
