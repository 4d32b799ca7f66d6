/** Times a page from the inside: when it was last painted, and which API calls it made. */
import type { Page } from "playwright-core";

export interface Call {
  url: string;
  init: RequestInit;
  start: number;
  end: number;
  bytes: number;
}

export interface Reading {
  /** From the navigation, or from the last click or key, until the page was painted for the last time. */
  ms: number;
  calls: Call[];
}

export async function installProbe(page: Page) {
  await page.addInitScript(probe);
}

/** Waits until the page has a heading, loads nothing and has stopped changing. */
export function readProbe(page: Page): Promise<Reading> {
  return page.evaluate(() => globalThis.probe.read());
}

/** The milliseconds that one of the page's reads takes when nothing else is going on. */
export function repeatAlone(page: Page, { url, init }: Call): Promise<number> {
  return page.evaluate((call) => globalThis.probe.repeat(call), { url, init });
}

/** Runs in the page, before the app. */
function probe() {
  const QUIET_MS = 60;
  const realFetch = fetch;
  let [since, paintedAt, activeAt, open] = [0, 0, 0, 0];
  let calls = [];

  globalThis.fetch = async (url: string, { method, headers, body, credentials, ...rest }) => {
    const init = { method, headers: Object.fromEntries(headers), body, credentials };
    const start = performance.now();
    open++;
    try {
      const response = await realFetch(url, { ...init, ...rest });
      const bytes = await response.bytes();
      calls.push({ url, init, start, end: performance.now(), bytes: bytes.length });
      return new Response(bytes.length > 0 ? bytes : null, response);
    } finally {
      open--;
      activeAt = performance.now();
    }
  };

  // A task that is queued from an animation frame runs once that frame has been laid out and painted.
  const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  new MutationObserver(async () => {
    activeAt = performance.now();
    await nextPaint();
    paintedAt = activeAt = performance.now();
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  for (const type of ["click", "input"]) {
    const restart = () => {
      [since, calls] = [performance.now(), []];
      activeAt = since;
    };
    addEventListener(type, restart, { capture: true });
  }

  const isDone = () =>
    open === 0 &&
    document.querySelector("h1") &&
    !document.querySelector("[aria-busy], .animate-spin") &&
    performance.now() - activeAt > QUIET_MS;

  globalThis.probe = {
    async read() {
      do await new Promise((resolve) => setTimeout(() => requestIdleCallback(resolve), 10));
      while (!isDone());
      const failure = document.querySelector("[role=alert]");
      if (failure) throw new Error(`${location.href} says: ${failure.textContent}`);
      return { ms: paintedAt - since, calls };
    },

    async repeat({ url, init }) {
      const start = performance.now();
      await (await realFetch(url, init)).bytes();
      return performance.now() - start;
    },
  };
}
