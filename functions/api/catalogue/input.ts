import { invalid } from "../../core/platform/refusal.ts";

export const MAX_JSON_BYTES = 32 * 1024;

/** The text of an event type's schema or example, or null if it is JSON's null. */
export function checkedJson(field: string, json: string | undefined): string | null | undefined {
  if (json && Buffer.byteLength(json) > MAX_JSON_BYTES) throw invalid(field, "must be at most 32 KB of JSON");
  return json === "null" ? null : json;
}
