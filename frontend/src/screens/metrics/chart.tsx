import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import type { Metrics } from "../../api/types.ts";
import { type Figure, listOf, spanOfBar } from "./drill-down.ts";

export type Series = [key: Exclude<Figure, "total">, label: string, colour: string];

/** Days are UTC days, so their names must not shift with the reader's zone. Hours are on the reader's clock. */
const LABELS = {
  hour: new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" }),
};

const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });
const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--color-muted)", fontSize: 11 } };

export function Chart({ title, metrics, series }: { title: string; metrics: Metrics; series: Series[] }): ReactNode {
  const navigate = useNavigate();
  const label = (start: unknown): string => (start ? LABELS[metrics.bucket].format(new Date(String(start))) : "");
  return (
    <section className="panel min-w-0 p-4">
      <div className="mb-3 flex flex-wrap items-center justify-between gap-x-4">
        <h2 className="font-semibold">
          {title} <span className="font-normal text-muted">per {metrics.bucket === "day" ? "UTC day" : "hour"}</span>
        </h2>
        <ul className="flex gap-3 text-muted text-xs">
          {series.map(([key, name, colour]) => (
            <li key={key} className="flex items-center gap-1.5">
              <span className="size-2 rounded-xs" style={{ background: colour }} />
              {name}
            </li>
          ))}
        </ul>
      </div>
      <ResponsiveContainer height={200}>
        <BarChart data={metrics.series} aria-label={title} margin={{ top: 6, right: 8 }}>
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis {...AXIS} dataKey="start" tickFormatter={label} minTickGap={28} />
          <YAxis {...AXIS} width={36} allowDecimals={false} tickFormatter={(value) => COMPACT.format(value)} />
          <Tooltip
            labelFormatter={label}
            isAnimationActive={false}
            cursor={{ fill: "var(--color-sunken)" }}
            itemStyle={{ color: "var(--color-ink)", padding: 0 }}
            contentStyle={{ background: "var(--color-surface)", borderColor: "var(--color-edge)", borderRadius: 6 }}
          />
          {series.map(([key, name, colour]) => (
            <Bar
              key={key}
              dataKey={key}
              name={name}
              fill={colour}
              stackId="all"
              cursor="pointer"
              onClick={({ payload }) => navigate(listOf(key, metrics, spanOfBar(metrics, payload.start)))}
              maxBarSize={40}
              isAnimationActive={false}
            />
          ))}
        </BarChart>
      </ResponsiveContainer>
    </section>
  );
}
