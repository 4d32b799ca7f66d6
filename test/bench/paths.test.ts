/** What one healthy event takes on each path. A change here changes the price, so run the benchmark again (README.md). */
import { expect, test } from "vitest";
import { MINUTE, SECOND, windowStart } from "../../functions/core/platform/clock.ts";
import { range } from "../support/samples.ts";
import { attachMeter } from "./cost/meter.ts";
import { combined } from "./cost/prices.ts";
import { startDeployment } from "./rig/deployment.ts";
import { PATHS } from "./rig/paths.ts";
import { startTraffic } from "./rig/traffic.ts";
import { githubWebhook, PAYLOADS } from "./rig/webhooks.ts";
import { measureRoundTrips } from "./speed/round-trips.ts";

/** With its head and keys it packs well within one write unit, so no random id can change the count. */
const SMALL = PAYLOADS.findIndex(({ headers }) => headers["x-github-event"] === "star");

/**
 * The calls and units of an event that finds warm instances, and its minute marked. Lambda's polling is in the units.
 */
async function oneEventOn(name: keyof typeof PATHS) {
  await using deployment = await startDeployment();
  await using traffic = await startTraffic(undefined, () =>
    PATHS[name].webhook === githubWebhook ? githubWebhook(SMALL) : PATHS[name].webhook(),
  );
  const meter = attachMeter(deployment);
  let calls: Record<string, Record<string, number>>;
  deployment.interceptors.push(({ user, command }, proceed) => {
    if (calls && user !== "host") calls[user] = combined(calls[user], { [command]: 1 });
    return proceed();
  });
  await deployment.open();
  const url = deployment.url + (await PATHS[name].wire(deployment.url, traffic.receiverUrl));
  deployment.clock.freeze();
  deployment.clock.advanceTo(windowStart(deployment.clock.now(), MINUTE) + MINUTE + SECOND);

  for (const _ of range(4)) {
    calls = {};
    meter.take();
    await traffic.delivered([await traffic.send(url)]);
    await deployment.settled();
  }
  const units = Object.entries(combined(...Object.values(meter.take()))).filter(([, count]) => count > 0);
  return { calls, units: Object.fromEntries(units) };
}

const ACCEPT = { BatchGetItem: 1, PutItem: 1, SendMessageBatch: 1 };
const DELIVER = { BatchGetItem: 2, PutItem: 2 };
const UNITS = { apiRequests: 1, invocations: 2, sqsRequests: 3, reads: 4, tableWrites: 3 };

const EXPECTED = {
  plain: { calls: { ingest: ACCEPT, deliver: DELIVER }, units: UNITS, roundTrips: 3 },
  dedupe: {
    calls: { ingest: { ...ACCEPT, PutItem: 2 }, deliver: DELIVER },
    units: { ...UNITS, tableWrites: 4 },
    roundTrips: 4,
  },
  publish: {
    calls: { api: { ...ACCEPT, BatchGetItem: 2, Query: 1 }, deliver: DELIVER },
    units: { ...UNITS, reads: 6 },
    roundTrips: 5,
  },
  keyed: {
    calls: { ingest: { ...ACCEPT, PutItem: 2 }, deliver: DELIVER },
    units: { ...UNITS, tableWrites: 4 },
    roundTrips: 3,
  },
  tenant: {
    calls: { api: { ...ACCEPT, BatchGetItem: 2, Query: 1, PutItem: 2 }, deliver: DELIVER },
    units: { ...UNITS, reads: 6, tableWrites: 4 },
    roundTrips: 5,
  },
  ordered: {
    calls: {
      ingest: { ...ACCEPT, PutItem: 2 },
      deliver: { BatchGetItem: 5, Query: 2, PutItem: 4, UpdateItem: 3, DeleteItem: 2, SendMessageBatch: 1 },
    },
    units: { ...UNITS, invocations: 3, sqsFifoRequests: 3, reads: 12, tableWrites: 11, indexWrites: 2 },
    roundTrips: 4,
  },
};

test.each(Object.keys(PATHS))("the %s path takes exactly its calls, units and round trips", async (name) => {
  const used = await oneEventOn(name);
  const { round_trips_before_ack: roundTrips } = await measureRoundTrips(PATHS[name], 2);
  expect({ ...used, roundTrips }).toEqual(EXPECTED[name]);
});
