import { expect, test } from "vitest";
import { mixedTraffic } from "../metrics/mixed-traffic.ts";
import { IS_FULL_SIZE, inParallel, retries } from "../support/samples.ts";
import { startApp } from "./support/app.ts";

test("each figure opens as many rows as it counts, and the failed ones are retried from there", async () => {
  const { gateway, page, go, link, button, see, row, heading, confirm, main } = await startApp();
  const { bad, connections } = await mixedTraffic(gateway);
  const rows = () => page.locator("tbody tr").count();
  async function expectRows(figure, count: number) {
    await figure.click();
    await page.waitForURL(/\/(events|deliveries)\?/);
    await page.getByRole("table", { name: /^(Events|Deliveries)$/ }).waitFor();
    await expect.poll(rows).toBe(count);
    await page.goBack();
  }

  await page.reload();
  const { from } = (await gateway.get("/metrics")).metrics;
  await main.locator(`time[datetime="${from}"]`).waitFor();
  for (const [name, count] of [
    ["Events received 3", 3],
    ["Success rate 22.2%", 2],
    ["Failed 7", 7],
    ["Pending 1", 1],
  ]) {
    await expectRows(link(name), count);
  }

  await page.goto("/metrics?window=7d");
  await expectRows(link("Failed 8"), 8);
  await expectRows(link("Failed 2", row("Cancelled")), 2);
  await expectRows(link("Failed 1", row(`Deleted connection (…${connections.deleted.id.slice(14, 20)}…)`)), 1);
  await expectRows(link("Deliveries 3", row("Healthy")), 3);
  await expectRows(link("Attempts 2", row("Waiting")), 2);
  const figure = (name: RegExp, within) => within.getByRole("link", { name });
  await expectRows(figure(/^Success rate/, row("Healthy")), 3);
  for (const percentile of [/^p50/, /^p95/]) await expectRows(figure(percentile, row("Waiting")), 2);
  await expectRows(page.getByRole("button", { name: /^Failed \d+,/ }).first(), 1);

  await go("Dashboard");
  await link("Failed 7").click();
  await see("7 deliveries");
  await link("POST /", row("Cancelled").first()).click();
  await link("Deliveries", main).click();
  await heading("Deliveries");
  bad.respond = () => 200;
  await button("Retry failed").click();
  await confirm("Retry all");
  await see("Retry finished: 6 deliveries queued");
  await see("1 skipped: The connection is deleted.");
  await expect.poll(async () => (await gateway.get("/metrics")).metrics.failed).toBe(1);
  await button("Not live. Refresh").click();
  await expect.poll(rows).toBe(1);
});

test("the dashboard says that all is well only while nothing has failed", async () => {
  const { gateway, page, link, see, main } = await startApp();
  const { source } = await gateway.wire({ respond: ({ text }) => Number(text), connection: retries(1) });
  async function send(status: number, figures: object) {
    await gateway.send(source, status);
    await expect.poll(async () => (await gateway.get("/metrics")).metrics).toMatchObject(figures);
    await page.reload();
  }
  await send(200, { delivered: 1 });
  await see("No connection is failing");
  await send(500, { failed: 1 });
  await link("Failed 1").waitFor();
  expect(await main.innerText()).not.toMatch(/healthy|No connection is failing/);
});

test("the dashboard, the events page and an event make no more calls with hundreds of connections than with one", async () => {
  const { gateway, callsOf, page, link, see } = await startApp();
  const { source, receiver } = await gateway.wire();
  const id = await gateway.send(source);
  await gateway.settled();
  const callsOfEachPage = async () => [await callsOf("/"), await callsOf("/events"), await callsOf(`/events/${id}`)];
  const withOne = await callsOfEachPage();
  const connections = IS_FULL_SIZE ? 5000 : 210;
  await inParallel(connections, async (n) =>
    gateway.connect(source, await gateway.destination(receiver.url, { name: `Customer ${n}` }), {
      status: n < 12 ? "paused" : "active",
    }),
  );
  expect(await callsOfEachPage()).toEqual(withOne);

  await page.goto("/");
  await see("Deliveries are being held on 12 paused connections");
  await link("See all paused").click();
  await expect.poll(() => page.getByRole("button", { name: "Resume" }).count()).toBe(12);
});

test("a failing connection leads to its own deliveries, though their events are pending on another", async () => {
  const { gateway, page, link, row, heading } = await startApp();
  const { source, connection, receiver } = await gateway.wire({ respond: () => 500, connection: retries(1) });
  await gateway.connect(source, await gateway.destination(receiver.url), { status: "paused" });
  await inParallel(5, async () => gateway.delivery(await gateway.send(source), { status: "dead" }, connection));
  for (const name of ["See its deliveries", "Deliveries on this connection"]) {
    await page.goto(`/connections/${connection.id}`);
    await page.getByRole("columnheader", { name: "Overall" }).waitFor();
    await link(name).click();
    await heading("Deliveries");
    await expect.poll(() => row("Dead").count()).toBe(5);
    expect(await row("Held").count()).toBe(0);
  }
});

test("connections whose long names differ only at the end can be told apart in metrics, also on a phone", async () => {
  const { gateway, page, link } = await startApp({}, { viewport: { width: 390, height: 844 } });
  const name = "Orders from the European storefront (production, legacy checkout)";
  const { source } = await gateway.wire({ source: { name }, destination: { name: "Billing" } });
  await gateway.send(source);
  await expect.poll(async () => (await gateway.get("/metrics")).metrics.delivered).toBe(1);
  await page.goto("/metrics");
  const cell = page.getByRole("cell").filter({ has: link(`${name} → Billing`) });
  expect(await cell.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
});

test("deleted connections of one source can be told apart", async () => {
  const { gateway, page, row } = await startApp();
  const { source, connection, receiver } = await gateway.wire();
  const second = await gateway.connect(source, await gateway.destination(receiver.url));
  await gateway.send(source);
  await expect.poll(async () => (await gateway.get("/metrics")).metrics.delivered).toBe(2);
  for (const { id } of [connection, second]) await gateway.delete(`/connections/${id}`);
  await page.goto("/metrics");
  await expect.poll(() => row("Deleted connection").count()).toBe(2);
  expect(new Set(await page.getByText("Deleted connection").allInnerTexts()).size).toBe(2);
});
