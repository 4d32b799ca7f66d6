import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Metrics } from "../../api/types.ts";
import { percent } from "../../text/units.ts";
import { Time } from "../../ui/time.tsx";
import { listOf } from "./drill-down.ts";

export function Headlines({ metrics }: { metrics: Metrics }): ReactNode {
  const tiles = [
    ["events_received", "Events received", "Stored and acknowledged"],
    ["delivered", "Success rate", `${metrics.delivered.toLocaleString()} delivered`],
    ["failed", "Failed", "The latest attempt failed"],
    ["pending", "Pending", "In flight, queued or held"],
  ] as const;
  return (
    <div className="space-y-2">
      <dl className="grid grid-cols-2 gap-3 md:grid-cols-4">
        {tiles.map(([figure, label, note]) => {
          const value = figure === "delivered" ? percent(metrics.success_rate) : metrics[figure].toLocaleString();
          const isBad = figure === "failed" && metrics.failed > 0;
          return (
            <div key={figure} className="panel relative px-4 py-3 hover:border-accent">
              <dt className="font-medium text-muted">{label}</dt>
              <dd className={`text-2xl leading-9 tracking-tight ${isBad ? "text-bad" : ""}`}>
                <Link {...listOf(figure, metrics)} aria-label={`${label} ${value}`} className="row-link font-semibold">
                  {value}
                </Link>
              </dd>
              <dd className="text-muted text-xs">{note}</dd>
            </div>
          );
        })}
      </dl>
      <p className="text-muted text-xs">
        For events that arrived since <Time at={metrics.from} format="full" />. Each figure opens what it counts.
      </p>
    </div>
  );
}
