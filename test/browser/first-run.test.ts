import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { mintLoginLink } from "../../functions/core/team/operator.ts";
import { SECURITY_HEADERS } from "../../lib/security-headers.ts";
import { startReceiver } from "../support/receiver.ts";
import { SECRET, signed } from "../support/samples.ts";
import { startApp } from "./support/app.ts";

test("a newcomer picks a provider, gives a secret and a destination, and watches a test event arrive", async () => {
  const { gateway, page, button, link, field, see, clipboard, foresee, problemWith } = await startApp();
  const receiver = await startReceiver();
  await link("Set up your first webhook").click();
  await button("Continue").click();
  await see("Choose who sends the webhooks.");
  await field("GitHub").check();
  await button("Continue").click();

  await button("Copy ingest URL").click();
  const ingestUrl = await clipboard();
  await page.reload();
  await field("Secret").fill(SECRET);
  await button("Continue").click();

  foresee(422, "/destinations");
  await field("Destination URL").fill("ftp://127.0.0.1/hook");
  await button("Continue").click();
  expect(await problemWith("Destination URL")).toContain("http");
  await field("Destination URL").fill(` ${receiver.url} `);
  await button("Continue").click();

  await button("Send test event").click();
  await see("Received, stored and delivered");
  expect(JSON.parse(receiver.texts()[0]).type).toBe("hookrail.test");

  const post = (headers) =>
    fetch(ingestUrl, { method: "POST", body: "{}", headers: { "x-github-event": "push", ...headers } });
  expect([(await post({})).status, (await post(signed("{}"))).status]).toEqual([401, 200]);
  await link("push").waitFor();
  expect([(await gateway.all("/sources")).length, (await gateway.all("/destinations")).length]).toEqual([1, 1]);
  await link("Finish").click();
  await see("No connection is failing");
});

test("a sign-in link leaves the address bar and works once, and signing out ends the session", async () => {
  const { gateway, newTab } = await startApp();
  const link = await mintLoginLink(gateway.host.runtime);
  const [first, second] = [await newTab(), await newTab()];
  await first.page.goto(link);
  await first.heading("Dashboard");
  expect(first.page.url()).not.toContain("token");

  second.foresee(401, "/session");
  await second.page.goto(link);
  await second.page.getByRole("alert").waitFor();
  expect(second.page.url()).toBe(`${gateway.url}/login`);

  first.foresee(401, "/session");
  await first.button("Sign out").click();
  await first.heading("Sign in");
  await first.page.goto("/events?status=failed");
  expect(await first.link("Sign in with GitHub").getAttribute("href")).toBe(
    "/auth/github?next=%2Fevents%3Fstatus%3Dfailed",
  );
});

test("the first load is under 250 KB of gzipped JavaScript, and the editor comes on demand", async () => {
  const { gateway, page, go, button, field, see } = await startApp();
  const { connection } = await gateway.wire();
  const scripts = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .filter((name) => name.endsWith(".js")),
    );

  const response = await page.goto(`/connections/${connection.id}/edit`, { waitUntil: "networkidle" });
  expect(response.headers()).toMatchObject(SECURITY_HEADERS);
  const first = await scripts();
  const sizes = await Promise.all(first.map(async (url) => gzipSync(await (await fetch(url)).bytes()).length));
  expect(sizes.length).toBeGreaterThan(0);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(250_000);

  await button("Add a transform").click();
  await field("Transform code").waitFor();
  await go("Metrics");
  await button("Discard").click();
  await see("By connection");
  expect((await scripts()).slice(first.length)).toEqual([expect.stringContaining("editor")]);
});

test("the app works by keyboard alone, on a phone, and remembers its theme", async () => {
  const { page, button, dialog, field, go, heading, see } = await startApp();
  const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);
  await page.goto("/api_keys");
  await heading("API keys");
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  expect(await isFocused(page.getByRole("main").getByRole("link", { name: "API reference" }))).toBe(true);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  expect(await isFocused(field("Name", dialog))).toBe(true);
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  expect(await isFocused(button("New key"))).toBe(true);
  await page.keyboard.press("Enter");
  await page.keyboard.type("Typed\n");
  await see("It is shown only this once", dialog);
  await page.keyboard.press("Escape");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await button("Theme: system. Switch to light").click();
  await button("Theme: light. Switch to dark").click();
  await page.reload();
  expect(await background()).not.toBe(light);

  await page.setViewportSize({ width: 390, height: 844 });
  await button("Menu").click();
  await go("Events");
  await heading("Events");
  await page.getByRole("navigation").waitFor({ state: "hidden" });
});
