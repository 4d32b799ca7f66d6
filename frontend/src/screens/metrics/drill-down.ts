import type { EventFilters, Metrics } from "../../api/types.ts";

export type Figure = "events_received" | "total" | "delivered" | "failed" | "pending";

/** The list of exactly what a figure counts. `scope` narrows the window to a row of a table, or a bar of a chart. */
export function listOf(
  figure: Figure,
  { from, to }: Metrics,
  scope: EventFilters = {},
): { to: "/events" | "/deliveries"; search: EventFilters } {
  const search = { from, to, ...scope };
  if (figure === "events_received") return { to: "/events", search };
  return { to: "/deliveries", search: { ...search, outcome: figure === "total" ? "any" : figure } };
}

export function spanOfBar({ series, to }: Metrics, start: string): EventFilters {
  const next = series.find((point) => point.start > start);
  return { from: start, to: next ? new Date(Date.parse(next.start) - 1).toISOString() : to };
}
