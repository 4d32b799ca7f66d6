/**
 * The prices and round trips of each path. Every path is priced at the pace of a million events a month. Only the plain
 * one is also priced when busy, where a batch of messages shares its receive, its delete and its worker's time.
 */
import { SECOND } from "../../../functions/core/platform/clock.ts";
import { PATHS } from "../rig/paths.ts";
import { fairSample, githubWebhook } from "../rig/webhooks.ts";
import { measureRoundTrips } from "../speed/round-trips.ts";
import { ASSUMED } from "./assumptions.ts";
import { cpuSurcharge, eventBill, idleBill } from "./bill.ts";
import { measureCpu } from "./cpu.ts";
import { type Load, measureLifecycle } from "./lifecycle.ts";
import { combined, times } from "./prices.ts";

/** A million events over a month. */
export const EVENTS_A_MINUTE = 23.5;

/** `events` single webhooks, at the pace of a million a month. */
async function month(events: number, path = PATHS.plain, load?: Partial<Load>) {
  const webhook = path.webhook === githubWebhook ? await fairSample(events) : path.webhook;
  return measureLifecycle({ path: { ...path, webhook }, events, minutes: events / EVENTS_A_MINUTE, ...load });
}

/** The figures of a quick run. `events` should be a multiple of 47, so that they fill whole minutes. */
export async function measureCost({ events, busyMinutes, busyEventsPerMinute, burstMs, roundTripEvents }) {
  const trips = (path) => measureRoundTrips(path, roundTripEvents);
  const singly = await month(events);
  const busy = await measureLifecycle({
    events: busyMinutes * busyEventsPerMinute,
    minutes: busyMinutes,
    isBusy: true,
    burstMs,
    receiverMs: ASSUMED.destinationMs,
  });
  const cost = { month: eventBill(singly), busy: eventBill(busy), idle_usd_per_month: idleBill(singly) };
  return {
    usd_per_million: cost.busy.usd_per_million,
    usd_all_in_month: cost.month.usd.total,
    usd_all_in_busy: cost.busy.usd.total,
    usd_idle_month: cost.idle_usd_per_month.total,
    ...(await trips(PATHS.plain)),
    round_trips_with_dedupe: (await trips(PATHS.dedupe)).round_trips_before_ack,
    round_trips_to_publish: (await trips(PATHS.publish)).round_trips_before_ack,
    cost,
  };
}

/** The other paths. The extra for dedupe is the difference between two runs with the same payloads. */
export async function measurePaths({ events, slowEvents }) {
  const plain = eventBill(await month(events));
  const paths = {};
  for (const name of ["dedupe", "publish", "tenant", "keyed", "ordered"])
    paths[name] = eventBill(await month(events, PATHS[name]));
  // Each of these really takes a second, so a few are sent, and what the wait added to them is added to the month.
  const [prompt, slow] = [await month(slowEvents), await month(slowEvents, PATHS.plain, { receiverMs: SECOND })];
  paths.slow = { usd: combined(plain.usd, eventBill(slow).usd, times(-1, eventBill(prompt).usd)) };
  const cpuMs = await measureCpu({ events });
  return {
    usd_extra_for_dedupe: paths.dedupe.usd.total - plain.usd.total,
    usd_extra_for_tenant: paths.tenant.usd.total - paths.publish.usd.total,
    usd_extra_for_search_key: paths.keyed.usd.total - plain.usd.total,
    usd_all_in_month_by_cpu: plain.usd.total + cpuSurcharge(cpuMs),
    cpu_ms_per_invocation: cpuMs,
    paths,
  };
}
