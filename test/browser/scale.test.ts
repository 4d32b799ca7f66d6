import { expect, test } from "vitest";
import { startReceiver } from "../support/receiver.ts";
import { inParallel, range } from "../support/samples.ts";
import { startApp } from "./support/app.ts";
import { inspect } from "./support/looks.ts";
import { FOR_TENANTS, setUpAcme } from "./support/portal.ts";

test("lists and pickers read one page however many records there are, and search the rest on the server", async () => {
  const { gateway, page, button, field, link, see, heading, callsOf, audit } = await startApp();
  const [source, { url }] = [await gateway.source(), await startReceiver()];
  const add = async (name: string) => gateway.connect(source, await gateway.destination(url, { name }));
  const first = await add("First");
  async function callsOfEachPage(edited: { id: string }) {
    const made = [];
    for (const path of ["/connections", "/destinations", "/connections/new", `/connections/${edited.id}/edit`]) {
      made.push((await callsOf(path)).map((call) => call.replace(edited.id, "{id}")));
    }
    return made;
  }
  const withOne = await callsOfEachPage(first);
  await inParallel(104, (n) => add(`Customer ${n}`));
  await gateway.destination(url, { name: "Far down" });
  expect(await callsOfEachPage(await add("Last"))).toEqual(withOne);
  await page.goto(`/connections/${first.id}/edit`);

  await field("Find a destination").fill("far DOWN");
  await field("Find a destination").press("Enter");
  await see("1 found.");
  await field("Destination").selectOption("Far down");
  await field("Find a destination").fill("");
  await field("Destination").selectOption("Show more…");
  await expect.poll(() => field("Destination").locator("option").count()).toBeGreaterThan(100);
  expect(await field("Destination").locator("option:checked").innerText()).toBe("Far down");
  await audit();
  await button("Save").click();
  await heading("Source → Far down");

  await page.goto("/connections");
  await button("Show more").click();
  await expect.poll(() => page.getByRole("main").getByRole("listitem").count()).toBe(100);
  await field("Find a connection").fill("last");
  await link("Last").waitFor();
  await field("Find a connection").fill("no such thing");
  await see("Nothing matches.");
});

test("names are read in one call, and deleted records can be told apart", async () => {
  const { gateway, page, row, calls } = await startApp();
  const [kept, ...gone] = await inParallel(3, (n) => gateway.source({ name: `Shop ${n}` }));
  for (const source of [kept, ...gone]) await gateway.send(source);
  for (const { id } of gone) await gateway.delete(`/sources/${id}`);
  const lookups: string[] = [];
  page.on("request", (request) => void (request.url().includes("ids=") && lookups.push(request.url())));
  await page.goto("/events");
  for (const name of [kept.name, ...gone.map(({ id }) => `Deleted source (…${id.slice(-6)})`)])
    await row(name).waitFor();
  expect(lookups).toHaveLength(1);
  expect(calls).not.toContain(`GET /sources/${kept.id}`);
});

test("a page that nobody touches reads rarely, and catches up when they return", async () => {
  const { gateway, page, calls, callsOf, see } = await startApp();
  const { connection } = await gateway.wire();
  await page.clock.install();
  await callsOf(`/connections/${connection.id}`);
  const reads = () => calls.filter((call) => call === `GET /connections/${connection.id}`).length;
  async function pass(milliseconds: number) {
    const read = page.waitForResponse((response) => response.url().endsWith(`/connections/${connection.id}`));
    await page.clock.fastForward(milliseconds);
    await (await read).finished();
    await gateway.get("/sources");
  }
  await pass(3_600_000);
  await pass(120_000);

  const before = reads();
  await gateway.setStatus(connection, "paused");
  await page.clock.fastForward(45_000);
  await gateway.get("/sources");
  expect(reads()).toBe(before);
  const back = page.waitForRequest((request) => request.url().endsWith(`/connections/${connection.id}`), {
    timeout: 30_000,
  });
  await page.mouse.move(400, 400);
  await back;
  await see("Paused");
});

test("a long catalogue is read a page at a time, and a tenant's event takes as many calls with one endpoint as with many", async () => {
  const { gateway, page, main, button, field, see, callsOf } = await startApp(FOR_TENANTS);
  const acme = await setUpAcme(gateway);
  const [{ url }, receiver] = [await acme.session(), await startReceiver()];
  const endpoint = await acme.endpoint(receiver.url);
  async function callsOfEachPage() {
    const event = await acme.publish();
    await gateway.settled();
    const made = [await callsOf(`/sources/${acme.source.id}`)];
    for (const view of ["types", "events", `edit&id=${endpoint.id}`, `event&id=${event}`]) {
      made.push((await callsOf(`${url}&view=${view}`)).map((call) => call.replace(event, "{id}")));
    }
    return made;
  }
  const withFew = await callsOfEachPage();
  const event_types = ["invoice.paid", ...range(210).map((n) => `ticket.kind_${n}`)];
  await gateway.patch(`/sources/${acme.source.id}`, { event_types });
  await gateway.patch(`/sources/${acme.source.id}/event_types/ticket.kind_209`, { description: "Far down" });
  await inParallel(3, (n) => acme.endpoint(`${receiver.url}/${n}`));
  expect(await callsOfEachPage()).toEqual(withFew);
  expect(await main.getByText("Attempt 1").count()).toBe(4);

  await page.goto(`${url}&view=edit&id=${endpoint.id}`);
  await page.getByLabel("Selected events").check();
  await page.getByRole("checkbox", { name: "invoice.paid" }).check();
  await field("Find an event type").fill("far DOWN");
  await page.getByRole("checkbox", { name: "ticket.kind_209" }).check();
  await button("Save").click();
  await see("invoice.paid, ticket.kind_209");

  await page.goto(`/sources/${acme.source.id}`);
  await field("Find an event type").fill("far down");
  await button("Edit ticket.kind_209").waitFor();
});

test("a long body is all there as text, and its fields can be picked once they are scrolled to or reached by key", async () => {
  const { gateway, page, button, field, see, dialog } = await startApp();
  const body = { items: range(3000).map((n) => ({ [`field_${n}`]: n })) };
  await page.goto(`/events/${await gateway.send(await gateway.source(), body)}`);
  expect(await field("Body").innerText()).toBe(JSON.stringify(body, null, 2));
  expect(await field("Body").locator("button").count()).toBeLessThan(300);

  await field("Body").evaluate((box) => box.scrollTo(0, box.scrollHeight / 2));
  await field("Body").locator("button", { hasText: '"field_1505"' }).click();
  await see("items.*.field_1505", dialog);
  await button("Close", dialog).click();
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await see("items.*.field_2999", dialog);
});

test("on a phone, the connection map says which tenant each connection is for", async () => {
  const { gateway, page, tab } = await startApp({}, { viewport: { width: 390, height: 844 } });
  await gateway.wire({ source: { event_types: ["paid"] }, connection: { tenant: "cus_1042" } });
  await page.goto("/connections");
  await page.getByText("cus_1042").filter({ visible: true }).waitFor();
  await inspect(tab, "connections-tenant");
});
