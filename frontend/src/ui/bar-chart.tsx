/** Stacked bars over time, for the metrics page and the portal. */
import type { ReactNode } from "react";
import { moveFocus } from "./roving-focus.ts";

export const WINDOWS = [
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
] as const;

/** `colour` is a class that sets a background. The first series is at the bottom of each bar. */
export type Series<Key extends string> = readonly (readonly [key: Key, label: string, colour: string])[];

interface ChartProps<Key extends string> {
  label: string;
  metrics: { bucket: "hour" | "day"; series: ({ start: string } & Record<NoInfer<Key>, number>)[] };
  series: Series<Key>;
  isLow?: boolean;
  /** With it, each part of a bar is a button. */
  onPick?(key: Key, start: string): void;
}

/** Days are UTC days, so their names must not shift with the reader's zone. Hours are on the reader's clock. */
const TIMES = {
  hour: new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" }),
};

const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });

/** As many as fit under a chart on a phone. */
const TIME_LABELS = 5;

const TOOLTIP =
  "after:pointer-events-none after:absolute after:top-0 after:z-10 after:hidden after:whitespace-pre after:rounded-md after:border after:bg-surface after:px-2.5 after:py-1.5 after:text-ink after:shadow-lg after:content-[attr(data-tooltip)] hover:after:block has-focus-visible:after:block";

export function BarChart<Key extends string>({ label, metrics, series, isLow, onPick }: ChartProps<Key>): ReactNode {
  const bars = metrics.series.map((point) => ({
    start: point.start,
    time: TIMES[metrics.bucket].format(new Date(point.start)),
    parts: series.map(([key, name, colour]) => ({ key, name, colour, value: point[key] as number })),
  }));
  const totals = bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0));
  const ticks = ticksUpTo(Math.max(...totals), isLow ? 2 : 4);
  const share = (value: number): string => `${(100 * value) / (ticks.at(-1) ?? 1)}%`;
  const tabStop = bars.flatMap(({ parts }) => parts).find(({ value }) => value > 0);

  function drawn(part: NonNullable<typeof tabStop>, { start, time }: (typeof bars)[number]): ReactNode {
    const look = { className: `min-h-0.5 w-3/4 max-w-10 ${part.colour}`, style: { height: share(part.value) } };
    if (!onPick) return <div key={part.key} {...look} />;
    return (
      <button
        key={part.key}
        {...look}
        type="button"
        aria-label={`${part.name} ${part.value.toLocaleString()}, ${time}`}
        tabIndex={part === tabStop ? 0 : -1}
        onClick={() => onPick(part.key, start)}
        onKeyDown={(event) => moveFocus(event, "ArrowLeft", "ArrowRight")}
      />
    );
  }

  return (
    <figure aria-label={label} className="pt-2 pb-5 pl-9 text-muted text-xs tabular-nums">
      <div className={`relative flex ${isLow ? "h-20" : "h-44"}`}>
        {ticks.map((tick) => (
          <div key={tick} aria-hidden className="absolute inset-x-0 border-t" style={{ bottom: share(tick) }}>
            <span className="absolute -top-2 right-full pr-2">{COMPACT.format(tick)}</span>
          </div>
        ))}
        {bars.map((bar, index) => (
          <div
            key={bar.start}
            data-tooltip={[bar.time, ...bar.parts.map(({ name, value }) => `${name}: ${value.toLocaleString()}`)].join(
              "\n",
            )}
            className={`relative flex min-w-0 flex-1 flex-col-reverse items-center hover:bg-sunken ${TOOLTIP} ${index < bars.length / 2 ? "after:left-full" : "after:right-full"}`}
          >
            {bar.parts.filter(({ value }) => value > 0).map((part) => drawn(part, bar))}
            {index % Math.ceil(bars.length / TIME_LABELS) === 0 && (
              <span aria-hidden className="absolute top-full whitespace-nowrap pt-1">
                {bar.time}
              </span>
            )}
          </div>
        ))}
      </div>
    </figure>
  );
}

/** From 0 to just above `most`, in at most `steps` round steps, such as 0, 200, 400, 600. */
function ticksUpTo(most: number, steps: number): number[] {
  const least = Math.max(1, most / steps);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  const step = magnitude * ([1, 2, 5].find((each) => each * magnitude >= least) ?? 10);
  return Array.from({ length: 1 + Math.max(1, Math.ceil(most / step)) }, (_, index) => index * step);
}
