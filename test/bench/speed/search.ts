/** How fast a search reads the log, and whether look-ups grow with history. */
import { keyTerm } from "../../../functions/core/events/terms.ts";
import { range } from "../../support/samples.ts";
import { callApi } from "../rig/api.ts";
import { type Deployment, startDeployment } from "../rig/deployment.ts";
import { scratchFolder } from "../rig/folder.ts";
import { fillHistory } from "../rig/history.ts";
import { KEYED } from "../rig/paths.ts";
import { startProgram } from "../rig/program.ts";
import { median } from "../rig/statistics.ts";
import { inTurns } from "./scaling.ts";

const ORDERS = {
  ...KEYED,
  isLean: true,
  termsOf: (project, index: number) => [keyTerm(project, `order-${index}`)],
};

/** A word that GitHub's payloads come close to, and an id as people paste one. */
const ABSENT = ["repositorium", "INV/2027/0007"];

export async function measureSearch({ events, rounds }) {
  return { search: { events, ...(await measureScan(events / 10)), ...(await measureLookUps(events, rounds)) } };
}

/** The emulators are in another process. What counts is the api function's CPU time, the SDK's parsing included. */
async function measureScan(events: number, rounds = 3) {
  await using folder = await scratchFolder({ onDisk: false });
  await using services = await startProgram("services", folder.path);
  await using deployment = await startDeployment({ services });
  await fillHistory(deployment, events);

  let cpuMs = 0;
  deployment.observer.onEnd = (invocation) => {
    cpuMs += invocation.cpuMs;
  };
  async function eventsASecond(text: string) {
    cpuMs = 0;
    for (let cursor = ""; cursor !== null; ) {
      const page = await callApi(deployment.url, `/events?${new URLSearchParams({ q: text, cursor })}`);
      if (page.events.length > 0) throw new Error(`An event holds ${text}`);
      cursor = page.next_cursor;
    }
    return events / (cpuMs / 1000);
  }
  // The first search is left to the compiler.
  await eventsASecond(ABSENT[0]);
  const rates = [];
  for (const text of ABSENT) {
    const own = [];
    for (const _ of range(rounds)) own.push(await eventsASecond(text));
    rates.push(median(own));
  }
  return { events_per_cpu_second: Math.min(...rates) };
}

async function measureLookUps(events: number, rounds: number) {
  await using small = await startDeployment();
  await using large = await startDeployment();
  await fillHistory(small, events / 10, ORDERS);
  await fillHistory(large, events, ORDERS);

  async function find({ url }: Deployment, query: string) {
    const found = (await callApi(url, `/events?${query}`)).events;
    if (found.length !== 1) throw new Error(`${query} finds ${found.length} events`);
    return found[0];
  }
  // Among the oldest events of each store.
  const byKey = (store: Deployment) => find(store, "key=order-19");
  const quoted = new Map<Deployment, string>();
  for (const store of [small, large]) {
    const { event } = await callApi(store.url, `/events/${(await byKey(store)).id}`);
    quoted.set(store, event.deliveries[0].webhook_id);
  }
  return {
    key: await inTurns(small, large, rounds, byKey),
    webhook_id: await inTurns(small, large, rounds, (store) => find(store, `webhook_id=${quoted.get(store)}`)),
  };
}
