import type { Headers } from "./headers.ts";

export interface Message {
  headers: Headers;
  body: Buffer;
}

/** These describe the exact bytes of a body, so they must not travel with one that has been changed. */
export const ENCODING_AND_DIGEST_HEADERS = [
  "content-encoding",
  "content-md5",
  "content-digest",
  "repr-digest",
  "digest",
];

export function picked(headers: Headers, names: string[]): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}

export function omitted(headers: Headers, names: string[]): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name.toLowerCase())));
}
