/**
 * Times each screen in Chromium, from following a link to it until it is whole, and each action until its result shows.
 * A screen needs the time of an empty screen, plus its slowest API call made alone. So the ratio shows what the app
 * adds by calling in sequence, asking for too much, or drawing slowly. A slow call shows in the API's own rows.
 */
import type { BrowserContext, Page } from "playwright-core";
import { ensureAppBuilt } from "../../../../frontend/build.ts";
import { mintLoginLink } from "../../../../functions/core/team/operator.ts";
import { findChromium, launchChromium } from "../../../browser/support/chromium.ts";
import { range } from "../../../support/samples.ts";
import { startDeployment } from "../../rig/deployment.ts";
import { longestChain } from "../../rig/instance.ts";
import { median, sum } from "../../rig/statistics.ts";
import type { Timing } from "../ranking.ts";
import { appScreens, EMPTY_SCREEN, portalScreens, type Screen } from "./catalogue.ts";
import { installProbe, type Reading, readProbe, repeatAlone } from "./probe.ts";
import { type Counts, countsAt, fillProject, startReceiver } from "./project.ts";

/** A good office line. On loopback alone, calls in sequence would cost nothing. */
const NETWORK = { offline: false, latency: 25, downloadThroughput: 12.5e6, uploadThroughput: 12.5e6 };

const UNITS: Partial<Record<keyof Counts, string>> = {
  refused: "refused requests",
  types: "event types",
  bodyKb: "KB",
  largeBodyKb: "KB",
};

/** A screen that is this far from its need is timed again, in case the machine was busy. The quicker time counts. */
const SUSPECT_RATIO = 2;

/** `scales` multiply the usual size. Without Chromium there are no timings. */
export async function measureScreens({ scales }: { scales: number[] }) {
  return { screen_timings: await Array.fromAsync(screenTimings(scales)) };
}

async function* screenTimings(scales: number[]): AsyncGenerator<Timing> {
  if (!findChromium()) return;
  await ensureAppBuilt();
  await using deployment = await startDeployment();
  await using receiver = await startReceiver();
  await using browser = await launchChromium();
  await deployment.open();
  const page = await openPage(await browser.newContext({ viewport: { width: 1360, height: 860 } }));
  await page.goto(await mintLoginLink(deployment.runtime));
  await page.getByRole("navigation").waitFor();

  for (const scale of scales) {
    const counts = countsAt(scale);
    const filled = await fillProject(deployment, receiver.url, counts);
    const inApp = (address: string) =>
      `${deployment.url}${address}${address.includes("?") ? "&" : "?"}project=${filled.projectId}`;
    const inPortal = (address: string) => filled.portalUrl + address;
    const floor = await measureFloor(page, inApp(EMPTY_SCREEN.address));
    const parts = [
      ["app", inApp, appScreens(filled)],
      ["portal", inPortal, portalScreens(filled)],
    ] as const;

    for (const [via, urlOf, screens] of parts) {
      if (scale === 1) {
        const first = await firstVisit(page, urlOf(screens[0].address), floor.screenMs);
        yield { via, feature: "First visit, with no script cached", size: 1, unit: "visit", ...first };
      }
      for (const screen of screens.filter(({ by }) => by || scale === 1)) {
        const { by } = screen;
        const size = by ? { size: counts[by], unit: UNITS[by] ?? by } : { size: 1, unit: "screen" };
        for await (const timed of measure(page, urlOf(screen.address), screen, floor)) yield { via, ...size, ...timed };
      }
    }
  }
}

async function openPage(context: BrowserContext) {
  const page = await context.newPage();
  await installProbe(page);
  const session = await context.newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", NETWORK);
  return page;
}

async function load(page: Page, url: string) {
  // The portal's addresses differ only in their fragments, so a browser would not load the page again.
  if (url.includes("#")) await page.goto("about:blank");
  await page.goto(url, { waitUntil: "commit" });
  return readProbe(page);
}

async function measureFloor(page: Page, url: string) {
  const [screens, actions] = [[], []];
  for (const _ of range(3)) {
    screens.push((await load(page, url)).ms);
    await EMPTY_SCREEN.actions[0].run(page);
    actions.push((await readProbe(page)).ms);
  }
  return { screenMs: median(screens), actionMs: median(actions) };
}

async function* measure(page: Page, url: string, screen: Screen, floor: { screenMs: number; actionMs: number }) {
  let timed = await judged(page, await load(page, url), floor.screenMs);
  if (timed.ms > SUSPECT_RATIO * timed.needsMs) {
    const again = await judged(page, await load(page, url), floor.screenMs);
    if (again.ms < timed.ms) timed = again;
  }
  yield { feature: screen.name, ...timed };

  for (const { name, run, pauseMs = 0 } of screen.actions ?? []) {
    await run(page);
    yield { feature: name, ...(await judged(page, await readProbe(page), floor.actionMs + pauseMs)) };
  }
}

/** With nothing in the browser's cache. */
async function firstVisit(signedIn: Page, url: string, floorMs: number) {
  const storageState = await signedIn.context().storageState();
  await using context = await signedIn.context().browser().newContext({ storageState });
  const page = await openPage(context);
  return await judged(page, await load(page, url), floorMs);
}

async function judged(page: Page, { ms, calls }: Reading, floorMs: number) {
  const { reads = [], writes = [] } = Object.groupBy(calls, ({ init }) => (init.method === "GET" ? "reads" : "writes"));
  const [slowest] = reads.toSorted((a, b) => b.end - b.start - (a.end - a.start));
  const callsMs = (slowest ? await repeatAlone(page, slowest) : 0) + sum(writes.map(({ start, end }) => end - start));
  const kb = Math.round(sum(calls.map(({ bytes }) => bytes)) / 1000);
  return { ms, needsMs: floorMs + callsMs, roundTrips: longestChain(calls), calls: calls.length, kb };
}
