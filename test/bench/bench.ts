/** `npm run bench`. README.md, beside this file, has the method. */
import { Command, Option } from "commander";
import { EVENTS_A_MINUTE, measureCost, measurePaths } from "./cost/cost.ts";
import { report } from "./report.ts";
import { PAYLOADS } from "./rig/webhooks.ts";
import { measureBodyView } from "./speed/body-view.ts";
import { measureColdImport } from "./speed/cold-import.ts";
import { measureConfiguration } from "./speed/configuration.ts";
import { measureIsolation } from "./speed/isolation.ts";
import { measurePortalSize } from "./speed/portal-size.ts";
import { measureRecovery } from "./speed/recovery.ts";
import { measureRelease } from "./speed/release.ts";
import { measureRules } from "./speed/rules.ts";
import { measureScaling } from "./speed/scaling.ts";
import { measureSearch } from "./speed/search.ts";
import { measureTenants } from "./speed/tenants.ts";
import { measureThroughput } from "./speed/throughput.ts";
import { measureTiming } from "./speed/timing.ts";

const FULL = {
  throughput: { warmUpMs: 8000, turnMs: 6000, rounds: 4, lightLoadMs: 10_000 },
  cost: { events: PAYLOADS.length, busyMinutes: 2, busyEventsPerMinute: 3 * PAYLOADS.length, roundTripEvents: 10 },
  paths: { events: PAYLOADS.length, slowEvents: 12 },
  page: { watchedMinutes: 10, leftMinutes: 30 },
  import: { ms: 6000 },
  scaling: { events: 100_000, rounds: 40 },
  search: { events: 100_000, rounds: 40 },
  tenants: { tenants: 10_000, events: 100_000, rounds: 40 },
  isolation: { ms: 15_000 },
  recovery: { events: 5000 },
  release: { requests: 2000 },
  timing: {},
  configuration: { resources: 500 },
  rules: { rounds: 9 },
  bodies: { rounds: 7 },
  features: {},
  screens: { scales: [0.1, 1, 10] },
};

const isPast = (seconds: number) => () => performance.now() > seconds * 1000;

/** Sized by time, so that a slow machine measures less and does not take longer. */
const QUICK = {
  throughput: { warmUpMs: 2500, turnMs: 1500, rounds: 4, lightLoadMs: 1000, isLate: isPast(16) },
  cost: { events: 141, busyMinutes: 1, busyEventsPerMinute: PAYLOADS.length, burstMs: 1500, roundTripEvents: 4 },
  paths: { events: 47, slowEvents: 5 },
  page: { watchedMinutes: 5, leftMinutes: 6 },
  tenants: { tenants: 500, events: 5000, rounds: 10 },
  isolation: { ms: 5000 },
  recovery: { events: 1000 },
  release: { requests: 400 },
  import: { ms: 1500 },
  scaling: { events: 5000, rounds: 10 },
  configuration: { resources: 100 },
  rules: { rounds: 3 },
  search: { events: 10_000, rounds: 10 },
  bodies: { rounds: 3 },
  features: { sizeCount: 2 },
  screens: { scales: [1] },
};

const PARTS = {
  throughput: measureThroughput,
  cost: measureCost,
  paths: measurePaths,
  page: measurePage,
  portal: measurePortalSize,
  import: measureColdImport,
  scaling: measureScaling,
  search: measureSearch,
  tenants: measureTenants,
  isolation: measureIsolation,
  recovery: measureRecovery,
  release: measureRelease,
  timing: measureTiming,
  configuration: measureConfiguration,
  rules: measureRules,
  bodies: measureBodyView,
  // Loaded late, like the browser's driver below.
  features: async (sizes) => (await import("./features/features.ts")).measureFeatures({ ...sizes, pattern: features }),
  screens: async (sizes) => (await import("./features/screens/screens.ts")).measureScreens(sizes),
};

async function measurePage(spells) {
  // Loaded here, because the browser's driver would use up part of a quick run's time.
  const { findChromium } = await import("../browser/support/chromium.ts");
  if (!findChromium()) return { events_page_per_day: null };
  const { measureOpenPage } = await import("./cost/open-page.ts");
  const quiet = await measureOpenPage({ ...spells, eventsPerMinute: 0 });
  return {
    events_page_per_day: { quiet, steady: await measureOpenPage({ ...spells, eventsPerMinute: EVENTS_A_MINUTE }) },
  };
}

const { quick, json, only, features } = new Command("bench")
  .description("Measure cost and speed on this machine.")
  .option("--quick", "short, rough measurements of throughput, cost and import")
  .option("--json", "end with one line of JSON")
  .addOption(new Option("--only <parts...>", "run only these parts").choices(Object.keys(PARTS)))
  .addOption(
    new Option("--features <pattern>", 'time only these features, such as "history|command"').implies({
      only: ["features"],
    }),
  )
  .parse()
  .opts();

const figures = {};
for (const part of only ?? (quick ? ["throughput", "cost", "import"] : Object.keys(PARTS))) {
  console.error(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${part}`);
  Object.assign(figures, await PARTS[part]((quick ? QUICK : FULL)[part]));
}

console.log(`\n${report(figures)}\n`);
if (json) console.log(JSON.stringify(figures, (_key, value) => (value?.toFixed ? Number(value.toFixed(4)) : value)));
