import { isoTime } from "../../core/platform/clock.ts";
import { invalid } from "../../core/platform/refusal.ts";

/** How a reply shows a time that may be absent. */
export function timeOrNull(time: number | undefined): string | null {
  return time === undefined ? null : isoTime(time);
}

export function checkTimeRange({ from, to }: { from?: number; to?: number }): void {
  if (from !== undefined && to !== undefined && from > to) throw invalid("from", "is later than to");
}
