import { type ReactNode, useState } from "react";
import { percent } from "../text/units.ts";
import { BarChart, WINDOWS } from "../ui/bar-chart.tsx";
import { Segments } from "../ui/choices.tsx";
import { Section } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";
import { useMetrics } from "./reads.ts";

const OUTCOMES = [
  ["delivered", "Delivered", "bg-good"],
  ["failed", "Failed or retrying", "bg-bad"],
  ["pending", "Pending", "bg-edge"],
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
              {OUTCOMES.map(([outcome, label, colour]) => (
                <Figure key={outcome} label={label} colour={colour} value={metrics[outcome].toLocaleString()} />
              ))}
              <Figure label="Success rate" value={percent(metrics.success_rate)} />
            </dl>
            {OUTCOMES.some(([outcome]) => metrics[outcome] > 0) && (
              <BarChart label={`Deliveries by ${metrics.bucket}`} metrics={metrics} series={OUTCOMES} isLow />
            )}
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
