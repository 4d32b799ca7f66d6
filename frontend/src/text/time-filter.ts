/** A time filter is typed and shown on the reader's clock. The address holds it in UTC, to mean the same to a colleague. */
import { parseTimeSpan } from "../../../functions/core/message/time-span.ts";

export type End = "start" | "end";

const NAMES_ITS_ZONE = /\d(:\d\d|\s?[ap]\.?m).*(z|utc|gmt|[ +-]\d\d?(:?\d\d)?)$/i;

/** Endings that need not be shown: a filter that names a day or a minute covers it from its first to its last moment. */
const IMPLIED = {
  start: { seconds: /:00\.000$/, time: /T00:00$/ },
  end: { seconds: /:59\.999$/, time: /T23:59$/ },
};

/** Undefined if it cannot be read. */
export function timeForAddress(typed: string, end: End): string | undefined {
  const span = parseTimeSpan(typed);
  if (typeof span === "string") return undefined;
  // Without its Z, a time is read as local.
  const time = NAMES_ITS_ZONE.test(typed.trim()) ? span[end] : Date.parse(withoutZone(span[end]));
  return `${withoutZone(time).replace(IMPLIED[end].seconds, "")}Z`;
}

export function timeForField(inAddress: string, end: End): string {
  const span = parseTimeSpan(inAddress);
  if (typeof span === "string") return inAddress;
  const local = withoutZone(span[end] - new Date(span[end]).getTimezoneOffset() * 60_000);
  return local
    .replace(IMPLIED[end].seconds, "")
    .replace(IMPLIED[end].time, "")
    .replace(/\.\d+$/, "")
    .replace("T", " ");
}

function withoutZone(time: number): string {
  return new Date(time).toISOString().slice(0, -1);
}
