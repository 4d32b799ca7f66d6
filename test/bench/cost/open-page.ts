/**
 * Keeps the events page open in a real browser, whose clock moves with the gateway's, and meters every call it makes.
 *
 * While it is "watched", the pointer moves every 30 seconds, so the page never slows down. When it is "left open", the
 * tab stays visible and nobody touches it. Each is measured for some minutes and scaled to a day. The list is not
 * filtered, and every event is delivered before the page sees it: filters and unfinished rows cost more reads.
 */
import type { Page } from "playwright-core";
import { ensureAppBuilt } from "../../../frontend/build.ts";
import { MINUTE, SECOND } from "../../../functions/core/platform/clock.ts";
import { mintLoginLink } from "../../../functions/core/team/operator.ts";
import { launchChromium } from "../../browser/support/chromium.ts";
import { range } from "../../support/samples.ts";
import { wire } from "../rig/api.ts";
import { startDeployment } from "../rig/deployment.ts";
import { sum } from "../rig/statistics.ts";
import { startTraffic } from "../rig/traffic.ts";
import { apiCharges } from "./bill.ts";
import { combined, times, type Usage } from "./prices.ts";
import { watchSpending } from "./spending.ts";

/** Every wait of the page is a multiple of this. */
const STEP = 5 * SECOND;

/** The page has slowed down fully by then. Until then it is charged as if it were watched. */
const SLOWING_MINUTES = 30;

const DAY_MINUTES = 24 * 60;

export async function measureOpenPage({ eventsPerMinute, watchedMinutes, leftMinutes }) {
  await ensureAppBuilt();
  await using deployment = await startDeployment();
  await using traffic = await startTraffic();
  await using browser = await launchChromium();
  const { clock } = deployment;
  const spending = watchSpending(deployment, {});
  await deployment.open();
  const url = deployment.url + (await wire(deployment.url, traffic.receiverUrl));
  await traffic.delivered(await traffic.flood(url, { events: 100 }));
  await deployment.settled();
  clock.advance(10 * MINUTE);

  const page = await browser.newPage();
  await page.goto(await mintLoginLink(deployment.runtime));
  await page.getByRole("navigation").waitFor();
  await page.addInitScript(recordCalls);
  await page.clock.install();
  await page.goto(`${deployment.url}/events`);
  await page.getByRole("cell", { name: "GitHub", exact: true }).first().waitFor();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + STEP);
  clock.freeze();

  let [minutesPassed, sent] = [0, 0];
  /** Gives what the page used in one minute, on average. */
  async function pass(minutes: number, { isWatched }: { isWatched: boolean }) {
    const calls = [];
    await takeCalls(page);
    spending.take();
    for (const step of range((minutes * MINUTE) / STEP)) {
      minutesPassed += STEP / MINUTE;
      const events = Math.floor(minutesPassed * eventsPerMinute) - sent;
      const end = clock.now() + STEP;
      for (const _ of range(events)) {
        clock.advance(Math.floor(STEP / events));
        await traffic.delivered([await traffic.send(url)]);
        await deployment.settled();
        sent++;
      }
      clock.advanceTo(end);
      if (isWatched && step % 6 === 0) await page.mouse.move(400 + (step % 12), 400);
      await page.clock.runFor(STEP);
      calls.push(...(await takeCalls(page)));
    }
    const counts = Object.entries(Object.groupBy(calls, ({ path }) => path)).map(([path, each]) => [path, each.length]);
    const bytes = sum(calls.map((call) => call.bytes));
    return {
      usage: times(1 / minutes, spending.take().api),
      calls: times(1 / minutes, Object.fromEntries(counts)),
      bytes: bytes / minutes,
    };
  }

  await pass(0.25, { isWatched: true });
  const watched = await pass(watchedMinutes, { isWatched: true });
  clock.advance(SLOWING_MINUTES * MINUTE);
  await page.clock.fastForward(SLOWING_MINUTES * MINUTE);
  await pass(2, { isWatched: false });
  const left = await pass(leftMinutes, { isWatched: false });
  return {
    watched: priced([DAY_MINUTES, watched]),
    left_open: priced([SLOWING_MINUTES, watched], [DAY_MINUTES - SLOWING_MINUTES, left]),
    per_minute: { watched, left },
  };
}

function priced(...spells: [minutes: number, rate: { usage: Usage; bytes: number }][]) {
  const usage = combined(...spells.map(([minutes, rate]) => times(minutes, rate.usage)));
  const bytes = sum(spells.map(([minutes, rate]) => minutes * rate.bytes));
  return { usd: apiCharges(usage, bytes), usage, bytes };
}

/** Runs in the page. */
function recordCalls() {
  const real = fetch;
  globalThis.calls = [];
  globalThis.fetch = (url: string, request) => {
    const reply = real(url, request);
    const path = new URL(url, location.href).pathname.replace("/api/v1", "");
    globalThis.calls.push(reply.then(async (response) => ({ path, bytes: (await response.clone().bytes()).length })));
    return reply;
  };
}

/** Waits for the calls that are under way, so that the page's clock stands still while the gateway answers. */
async function takeCalls(page: Page) {
  const calls = await page.evaluate(() => Promise.all(globalThis.calls.splice(0)));
  if (calls.length > 0) await page.clock.runFor(0);
  return calls;
}
