import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Metrics } from "../../api/types.ts";
import { BarChart, type Series } from "../../ui/bar-chart.tsx";
import { type Figure, listOf, spanOfBar } from "./drill-down.ts";

export type Figures = Series<Exclude<Figure, "total">>;

/** Each part of a bar opens the list of what it counts. */
export function Chart({ title, metrics, series }: { title: string; metrics: Metrics; series: Figures }): ReactNode {
  const navigate = useNavigate();
  return (
    <section className="panel min-w-0 p-4">
      <div className="mb-3 flex flex-wrap items-center justify-between gap-x-4">
        <h2 className="font-semibold">
          {title} <span className="font-normal text-muted">per {metrics.bucket === "day" ? "UTC day" : "hour"}</span>
        </h2>
        <ul className="flex gap-3 text-muted text-xs">
          {series.map(([key, name, colour]) => (
            <li key={key} className="flex items-center gap-1.5">
              <span className={`size-2 rounded-xs ${colour}`} />
              {name}
            </li>
          ))}
        </ul>
      </div>
      <BarChart
        label={`${title} by ${metrics.bucket}`}
        metrics={metrics}
        series={series}
        onPick={(figure, start) => navigate(listOf(figure, metrics, spanOfBar(metrics, start)))}
      />
    </section>
  );
}
