import { type ReactNode, useState } from "react";
import type { TenantMetrics } from "../api/types.ts";
import { percent } from "../text/units.ts";
import { Segments } from "../ui/choices.tsx";
import { Section } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";
import { useMetrics } from "./reads.ts";

const WINDOWS = [
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
] as const;

/** From the top of a bar down. */
const OUTCOMES = [
  ["pending", "Pending", "bg-edge"],
  ["failed", "Failed or retrying", "bg-bad"],
  ["delivered", "Delivered", "bg-good"],
] as const;

export function Totals(): ReactNode {
  const [window, setWindow] = useState("24h");
  return (
    <Section
      title="Deliveries"
      actions={<Segments label="Period" options={WINDOWS} value={window} onChange={setWindow} />}
    >
      <Loaded query={useMetrics(window)}>
        {({ metrics }) => (
          <div className="panel space-y-4 p-4">
            <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
              {OUTCOMES.toReversed().map(([outcome, label, colour]) => (
                <Figure key={outcome} label={label} colour={colour} value={metrics[outcome].toLocaleString()} />
              ))}
              <Figure label="Success rate" value={percent(metrics.success_rate)} />
            </dl>
            <Bars metrics={metrics} />
            {metrics.truncated && (
              <p className="text-muted text-xs">There were too many to count, so these may be low.</p>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function Figure({ label, colour, value }: { label: string; colour?: string; value: string }): ReactNode {
  return (
    <div>
      <dt className="flex items-center gap-1.5 text-muted">
        {colour && <span className={`size-2 rounded-full ${colour}`} />}
        {label}
      </dt>
      <dd className="font-semibold text-2xl tabular-nums tracking-tight">{value}</dd>
    </div>
  );
}

function Bars({ metrics: { series, bucket } }: { metrics: TenantMetrics }): ReactNode {
  const most = Math.max(0, ...series.map(({ delivered, failed, pending }) => delivered + failed + pending));
  if (most === 0) return null;
  const { format } = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    ...(bucket === "hour" ? { hour: "numeric", minute: "2-digit" } : { timeZone: "UTC" }),
  });
  const labelOf = (point: (typeof series)[number] | undefined): string => format(Date.parse(point?.start ?? ""));
  return (
    <div role="img" aria-label={`Deliveries by ${bucket}`}>
      <div className={`flex h-16 border-b ${series.length > 50 ? "" : "gap-0.5 sm:gap-1"}`}>
        {series.map((point) => (
          <div
            key={point.start}
            title={`${labelOf(point)}: ${point.delivered} delivered, ${point.failed} failed, ${point.pending} pending`}
            className="flex flex-1 flex-col justify-end hover:bg-sunken"
          >
            {OUTCOMES.filter(([outcome]) => point[outcome] > 0).map(([outcome, , colour]) => (
              <div
                key={outcome}
                className={`min-h-0.5 first:rounded-t-xs ${colour}`}
                style={{ height: `${(100 * point[outcome]) / most}%` }}
              />
            ))}
          </div>
        ))}
      </div>
      <p className="mt-1 flex justify-between text-muted text-xs">
        <span>{labelOf(series[0])}</span>
        <span>Now</span>
      </p>
    </div>
  );
}
