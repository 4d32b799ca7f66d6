import { BodyView, type Json, stringify } from "../../domain/body-view.ts";
import type { Inbound } from "../types.ts";

/** The fields of a form post. Any other body has none. */
export function formOf({ headers, view }: Inbound): URLSearchParams {
  const isForm = /^\s*application\/x-www-form-urlencoded/i.test(headers["content-type"] ?? "");
  return new URLSearchParams(isForm ? view.text : "");
}

/** For signing as a provider that keeps its time or its signature in the body. */
export function withField(body: Buffer, name: string, value: Json): Buffer {
  const view = new BodyView(body);
  if (!view.isObject) throw new Error(`The body must be a JSON object, because this provider adds ${name} to it.`);
  return Buffer.from(stringify({ ...(view.json as Record<string, Json>), [name]: value }));
}
