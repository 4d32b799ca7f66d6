/** `npm run bench`. docs/performance.md has the method. */
import { Command, Option } from "commander";
import { idleBill, otherCharges, requestCharges } from "./cost/bill.ts";
import { measureLifecycle } from "./cost/lifecycle.ts";
import { report } from "./report.ts";
import { PAYLOADS } from "./rig/webhooks.ts";
import { measureColdImport } from "./speed/cold-import.ts";
import { measureRoundTrips } from "./speed/round-trips.ts";
import { measureScaling } from "./speed/scaling.ts";
import { measureThroughput } from "./speed/throughput.ts";
import { measureTiming } from "./speed/timing.ts";

const FULL = {
  throughput: { warmUpMs: 8000, turnMs: 6000, rounds: 4, lightLoadMs: 10_000 },
  cost: {
    roundTrips: { events: 40 },
    busy: { minutes: 2, eventsPerMinute: 3 * PAYLOADS.length },
    // 23 a minute are a million a month.
    light: { minutes: 14, eventsPerMinute: 23.5, senders: 1 },
  },
  import: { ms: 6000 },
  scaling: { events: 100_000, rounds: 40 },
  timing: {},
};

const isPast = (seconds: number) => () => performance.now() > seconds * 1000;

/** Sized by time, so that a slow machine measures less and does not take longer. */
const QUICK = {
  throughput: { warmUpMs: 2500, turnMs: 1500, rounds: 4, lightLoadMs: 1000, isLate: isPast(16) },
  cost: {
    roundTrips: { events: 4 },
    busy: { minutes: 1, eventsPerMinute: PAYLOADS.length, ms: 1600 },
    isLate: isPast(30),
  },
  import: { ms: 1500 },
  scaling: { events: 5000, rounds: 10 },
};

const PARTS = {
  throughput: measureThroughput,
  cost: measureCost,
  import: measureColdImport,
  scaling: measureScaling,
  timing: measureTiming,
};

async function measureCost({ roundTrips, busy, light, isLate = () => false }) {
  const trips = await measureRoundTrips(roundTrips);
  const batched = await measureLifecycle(busy);
  const unbatched = isLate() ? undefined : await measureLifecycle({ ...busy, batchSize: 1 });
  return {
    usd_per_million: requestCharges(batched).usd_per_million,
    ...trips,
    cost: {
      busy: requestCharges(batched),
      unbatched: unbatched && requestCharges(unbatched),
      light: light && requestCharges(await measureLifecycle(light)),
      other_usd_per_million: {
        busy: otherCharges(batched, trips),
        unbatched: unbatched && otherCharges(unbatched, trips),
      },
      idle_usd_per_month: idleBill(batched),
    },
  };
}

const { quick, json, only } = new Command("bench")
  .description("Measure cost and speed on this machine.")
  .option("--quick", "short, rough measurements of throughput, cost and import")
  .option("--json", "end with one line of JSON")
  .addOption(new Option("--only <parts...>", "run only these parts").choices(Object.keys(PARTS)))
  .parse()
  .opts();

const figures = {};
for (const part of only ?? (quick ? ["throughput", "cost", "import"] : Object.keys(PARTS))) {
  console.error(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${part}`);
  Object.assign(figures, await PARTS[part]((quick ? QUICK : FULL)[part]));
}

console.log(`\n${report(figures)}\n`);
if (json) console.log(JSON.stringify(figures, (_key, value) => (value?.toFixed ? Number(value.toFixed(4)) : value)));
