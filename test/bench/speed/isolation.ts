/** What slow destinations do to others, on the real clock, with AWS's worker counts and 10 ms for each AWS call. */
import { setTimeout } from "node:timers/promises";
import { DAY, isoTime, SECOND } from "../../../functions/core/platform/clock.ts";
import { LEASE } from "../../../functions/core/work/lease.ts";
import { range } from "../../support/samples.ts";
import { ASSUMED } from "../cost/assumptions.ts";
import { attachMeter } from "../cost/meter.ts";
import { combined, dollars, times } from "../cost/prices.ts";
import { addDestination, addProject, addSource, callApi, wire } from "../rig/api.ts";
import { type Deployment, startDeployment } from "../rig/deployment.ts";
import { ORDERED } from "../rig/paths.ts";
import { type Sent, startTraffic, type Traffic } from "../rig/traffic.ts";
import { within } from "../rig/waiting.ts";

const answersAfter = (ms: number) => () => setTimeout(ms, 200, { ref: false });
const hangs = () => new Promise<number>(() => {});

/** Each sets itself up, and gives a function that loads the gateway for `ms`. */
type Nuisance = (deployment: Deployment, traffic: Traffic) => Promise<(ms: number) => Promise<unknown>>;

const NUISANCES: Record<string, Nuisance> = {
  async slow({ url }, traffic) {
    traffic.respond = answersAfter(1800);
    const path = await wire(url, traffic.receiverUrl);
    return (ms) => traffic.steadily(url + path, { perSecond: 40, ms });
  },

  async replay({ url, settled, clock }, traffic) {
    await traffic.delivered(await traffic.flood(url + (await wire(url, traffic.receiverUrl)), { events: 2000 }));
    await settled();
    traffic.respond = answersAfter(SECOND);
    const [connection] = (await callApi(url, "/connections")).connections;
    return () =>
      callApi(url, "/events/bulk_replay", { connection_id: connection.id, from: isoTime(clock.now() - DAY) });
  },

  async ordered({ url }, traffic) {
    traffic.respond = answersAfter(SECOND);
    // A line for each event is the hard case: one line would have only one request open.
    const path = await wire(url, traffic.receiverUrl, { connection: { ordering: { key: "X-GitHub-Delivery" } } });
    return (ms) => traffic.steadily(url + path, { perSecond: 25, ms });
  },

  async hanging({ url }, traffic) {
    const path = await hangingDestinations(url, traffic, 100);
    return (ms) => traffic.steadily(url + path, { perSecond: 0.5, ms });
  },
};

/** One source, whose every event goes to `count` destinations that never answer. */
async function hangingDestinations(url: string, traffic: Traffic, count: number) {
  traffic.respond = hangs;
  const destinations = [];
  for (const _ of range(count)) {
    destinations.push(await addDestination(url, traffic.receiverUrl, { timeout_seconds: 30 }));
  }
  return addSource(url, destinations);
}

export async function measureIsolation({ ms }) {
  const neighbours = {};
  for (const [name, nuisance] of Object.entries(NUISANCES)) neighbours[name] = await beside(nuisance, ms);
  return {
    neighbours,
    slow_receiver: await slowReceiver(1.5 * ms),
    // Each lease is renewed twice in this time.
    ten_hanging: await tenHanging((2 * LEASE) / 3),
  };
}

/** The longest waits of three healthy connections, which each get two events a second. */
async function beside(nuisance: Nuisance, ms: number) {
  await using deployment = await startDeployment();
  await using noisy = await startTraffic();
  await using healthy = await startTraffic();
  const { url } = deployment;
  await deployment.open();
  const load = await nuisance(deployment, noisy);
  const other = await addProject(url);
  const paths = {
    same_project: await wire(url, healthy.receiverUrl),
    other_project: await wire(other, healthy.receiverUrl),
    ordered: await wire(other, healthy.receiverUrl, ORDERED),
  };

  deployment.roundTripMs = ASSUMED.roundTripMs;
  const probing = Object.values(paths).map((path) => healthy.steadily(url + path, { perSecond: 2, ms }));
  const tasks = setTimeout(ms / 2).then(deployment.tick);
  const [probes] = await Promise.all([Promise.all(probing), load(ms), tasks]);
  const isComplete = await haveArrived(probes.flat());
  deployment.throwIfFaulty();
  const waits = Object.fromEntries(Object.keys(paths).map((name, index) => [name, longestWait(probes[index])]));
  return { seconds: Math.max(...Object.values(waits)), is_complete: isComplete, ...waits };
}

/** Keeping up means that the last third of the events wait no longer than a healthy neighbour may. */
async function slowReceiver(ms: number) {
  await using deployment = await startDeployment({ workerConcurrency: 20 });
  await using traffic = await startTraffic(answersAfter(5 * SECOND));
  await deployment.open();
  const url = deployment.url + (await wire(deployment.url, traffic.receiverUrl));
  deployment.roundTripMs = ASSUMED.roundTripMs;
  const webhooks = await traffic.steadily(url, { perSecond: 30, ms });
  const isComplete = await haveArrived(webhooks);
  deployment.throwIfFaulty();
  return { seconds: longestWait(webhooks.slice(-webhooks.length / 3)), is_complete: isComplete };
}

/** Ten destinations each have more events waiting than they may have requests open, and no more events come. */
async function tenHanging(ms: number) {
  await using deployment = await startDeployment();
  await using traffic = await startTraffic();
  const meter = attachMeter(deployment);
  let [readCalls, lastPutAt] = [0, 0];
  deployment.interceptors.push(({ service, command }, proceed) => {
    if (service === "dynamodb" && /Get|Query/.test(command)) readCalls++;
    if (command === "PutItem") lastPutAt = Date.now();
    return proceed();
  });
  await deployment.open();
  const url = deployment.url + (await hangingDestinations(deployment.url, traffic, 10));
  await traffic.flood(url, { events: 110 });
  await within(10 * SECOND, () => Date.now() - lastPutAt > SECOND);

  meter.take();
  readCalls = 0;
  await setTimeout(ms);
  deployment.throwIfFaulty();
  const units = times(SECOND / ms, combined(...Object.values(meter.take())));
  return { reads_per_second: (readCalls * SECOND) / ms, units_per_second: units, usd_per_hour: 3600 * dollars(units) };
}

function haveArrived(webhooks: Sent[]) {
  return within(10 * SECOND, () => webhooks.every(({ arrivals }) => arrivals.length > 0));
}

/** In seconds. One that has not arrived counts with its wait so far. */
function longestWait(webhooks: Sent[]) {
  return Math.max(...webhooks.map(({ sentAt, arrivals }) => (arrivals[0]?.at ?? Date.now()) - sentAt)) / SECOND;
}
