import type { ReactNode } from "react";
import type { Metrics } from "../../api/types.ts";
import { percent } from "../../text/units.ts";

export function Headlines({ metrics }: { metrics: Metrics }): ReactNode {
  const figures = [
    { label: "Events received", value: metrics.events_received.toLocaleString(), note: "Stored and acknowledged" },
    {
      label: "Success rate",
      value: percent(metrics.success_rate),
      note: `${metrics.delivered.toLocaleString()} delivered`,
    },
    {
      label: "Failed",
      value: metrics.failed.toLocaleString(),
      note: "Dead, or awaiting a retry",
      isBad: metrics.failed > 0,
    },
    { label: "Pending", value: metrics.pending.toLocaleString(), note: "In flight, queued or held" },
  ];
  return (
    <dl className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {figures.map(({ label, value, note, isBad }) => (
        <div key={label} className="panel px-4 py-3">
          <dt className="font-medium text-muted">{label}</dt>
          <dd className={`font-semibold text-2xl leading-9 tracking-tight ${isBad ? "text-bad" : ""}`}>{value}</dd>
          <dd className="text-muted text-xs">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
