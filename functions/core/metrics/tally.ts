/**
 * What metrics know of a set of events. Tallies add up, so an hour is the sum of its slices and a day of its hours.
 *
 * A delivery counts once, by its latest attempt, at the time when its event arrived. So a retry that succeeds on Friday
 * turns one of Monday's failures into one of Monday's successes.
 */
import { type Delivery, isCounted, outcomeOf } from "../deliveries/delivery.ts";
import { addLatency, type Latency, sampleCount } from "../deliveries/latency.ts";
import { arrivalOf, type EventItem } from "../events/store.ts";
import { DAY, HOUR, windowStart } from "../platform/clock.ts";

export interface Outcomes {
  delivered: number;
  failed: number;
  pending: number;
}

export interface Tally extends Outcomes {
  events: number;
  connections: Record<string, Outcomes>;
  latency: Latency;
  /** Rows were dropped to fit an item. The totals still include them. */
  trimmed?: true;
  /** Events that came out of quarantine, by the hour of their arrival. The other fields leave them out. */
  released?: Record<string, Tally>;
}

/** Each ends with the hour or the UTC day that is still filling. */
export const WINDOWS = {
  "24h": { bucket: "hour", length: HOUR, points: 24 },
  "7d": { bucket: "day", length: DAY, points: 7 },
  "30d": { bucket: "day", length: DAY, points: 30 },
} as const;

/** When the day of `arrival` leaves the longest window. From then on its numbers stay as they are. */
export function shownUntil(arrival: number): number {
  return windowStart(arrival, DAY) + WINDOWS["30d"].points * DAY;
}

export function emptyTally(): Tally {
  return { events: 0, ...noOutcomes(), connections: {}, latency: {} };
}

/** Adds one event to `tally`, in place. */
export function countEvent(total: Tally, { item, deliveries }: { item?: EventItem; deliveries: Delivery[] }): void {
  const tally = item?.release ? releasedIn(total, String(windowStart(arrivalOf(item), HOUR))) : total;
  tally.events++;
  for (const delivery of deliveries) {
    const outcome = outcomeOf(delivery);
    if (!outcome || !isCounted(delivery)) continue;
    tally[outcome]++;
    rowOf(tally, delivery.connectionId)[outcome]++;
    addLatency(tally.latency, delivery.latency);
  }
}

/** Adds `more` into `total`, in place. */
export function addTally(total: Tally, more: Tally): Tally {
  total.events += more.events;
  addOutcomes(total, more);
  for (const [id, outcomes] of Object.entries(more.connections)) addOutcomes(rowOf(total, id), outcomes);
  addLatency(total.latency, more.latency);
  if (more.trimmed) total.trimmed = true;
  for (const [hour, tally] of Object.entries(more.released ?? {})) addTally(releasedIn(total, hour), tally);
  return total;
}

/** Keeps `share` of the rows: the connections that fail most and the busiest in turn, and the busiest destinations. */
export function trimTally(tally: Tally, share: number): Tally {
  const kept = <T>(rows: T[]): T[] => rows.slice(0, Math.floor(rows.length * share));
  const busiest = Object.entries(tally.connections).sort(([, a], [, b]) => volumeOf(b) - volumeOf(a));
  const worst = busiest.toSorted(([, a], [, b]) => b.failed - a.failed);
  const inTurn = new Set(worst.flatMap((row, rank) => [row, busiest[rank] ?? row]));
  const destinations = Object.entries(tally.latency)
    .map((row) => ({ row, samples: sampleCount(row[1]) }))
    .sort((a, b) => b.samples - a.samples);
  const released = Object.entries(tally.released ?? {}).map(([hour, each]) => [hour, trimTally(each, share)]);
  return {
    ...tally,
    connections: Object.fromEntries(kept([...inTurn])),
    latency: Object.fromEntries(kept(destinations).map(({ row }) => row)),
    ...(tally.released && { released: Object.fromEntries(released) }),
    trimmed: true,
  };
}

export function volumeOf({ delivered, failed, pending }: Outcomes): number {
  return delivered + failed + pending;
}

export function successRate({ delivered, failed }: Outcomes): number | undefined {
  return delivered + failed > 0 ? delivered / (delivered + failed) : undefined;
}

function noOutcomes(): Outcomes {
  return { delivered: 0, failed: 0, pending: 0 };
}

function releasedIn(tally: Tally, hour: string): Tally {
  tally.released ??= {};
  tally.released[hour] ??= emptyTally();
  return tally.released[hour];
}

function rowOf(tally: Tally, connectionId: string): Outcomes {
  tally.connections[connectionId] ??= noOutcomes();
  return tally.connections[connectionId];
}

function addOutcomes(total: Outcomes, more: Outcomes): void {
  total.delivered += more.delivered;
  total.failed += more.failed;
  total.pending += more.pending;
}
