/** Limits, retry schedules, a receiver's refusals, and draining a backlog. */
import { expect, test } from "vitest";
import { startCountingReceiver } from "../support/counting-receiver.ts";
import { inParallel } from "../support/samples.ts";
import { startApp } from "./support/app.ts";
import { inspect } from "./support/looks.ts";

test("the forms take max concurrency, a list of waits and final statuses, and name what is wrong", async () => {
  const { gateway, page, tab, button, field, see, problemWith, foresee } = await startApp();
  const { destination, connection } = await gateway.wire();
  foresee(422, "/destinations");
  await page.goto(`/destinations/${destination.id}/edit`);
  await field("Max concurrency").fill("500");
  await button("Save").click();
  expect(await problemWith("Max concurrency")).toContain("at most 100");
  await field("Max concurrency").fill(" 4 ");
  await inspect(tab, "limits");
  await button("Save").click();
  await see("Saved.");
  expect((await gateway.get(`/destinations/${destination.id}`)).destination.max_concurrency).toBe(4);

  const policy = async () => (await gateway.get(`/connections/${connection.id}`)).connection.retry_policy;
  await page.goto(`/connections/${connection.id}/edit`);
  await field("Strategy").selectOption("A list of waits");
  await field("Waits").fill("5, 5 ms");
  await button("Save").click();
  expect(await problemWith("Waits")).toContain("5ms");
  await field("Waits").fill("5, 5m, 30 M");
  await field("Give up on").fill("400, 4xx");
  await button("Save").click();
  expect(await problemWith("Give up on")).toContain("4xx");
  await field("Give up on").fill("400 410");
  await see("4 attempts over 35m 5s");
  await inspect(tab, "schedule");
  await button("Save").click();
  await expect.poll(policy).toEqual({ schedule: [5, 300, 1800], give_up_on: [400, 410] });

  await page.goto(`/connections/${connection.id}/edit`);
  await expect.poll(() => field("Waits").inputValue()).toBe("5s, 5m, 30m");
  await field("Strategy").selectOption("Default");
  await button("Save").click();
  await expect.poll(policy).toEqual({ give_up_on: [400, 410] });
  await see("No retry after HTTP 400, 410.");
});

test("a backlog shows its size, and can be sent in parallel midway, but not over a colleague's pause", async () => {
  const { gateway, page, tab, button, see, confirm, dialog, colleague, grant } = await startApp();
  const receiver = await startCountingReceiver();
  const source = await gateway.source();
  const destination = await gateway.destination(receiver.url, { timeout_seconds: 30 });
  const connection = await gateway.connect(source, destination, { status: "paused" });
  await inParallel(6, () => gateway.send(source));
  await page.goto(`/connections/${connection.id}`);
  await see("6 unfinished deliveries");
  await button("Resume in parallel").waitFor();
  await inspect(tab, "backlog");
  const viewer = await colleague("support", grant("viewer"));
  await viewer.page.goto(`/connections/${connection.id}`);
  await viewer.see("6 unfinished deliveries");
  expect(await viewer.button("Resume in parallel").count()).toBe(0);

  await button("Resume").click();
  await see("going out one at a time");
  await button("Send in parallel").click();
  await see("Events can arrive out of order", dialog);
  await gateway.setStatus(connection, "paused");
  await button("Send in parallel", dialog).click();
  await see("Someone has paused this connection meanwhile", dialog);
  await confirm("Cancel");

  await button("Resume").click();
  await button("Send in parallel").click();
  await confirm("Send in parallel");
  await receiver.answer();
  await receiver.hasOpen(5);
  await see("Held deliveries are going out in parallel", page.getByRole("main"));
  receiver.answerAll();
  await gateway.settled();
  await page.getByText("unfinished deliveries").waitFor({ state: "detached" });
});

test("a receiver that is gone, or has asked for a break, is explained", async () => {
  const { gateway, page, tab, button, see } = await startApp();
  const { source, destination, connection, receiver } = await gateway.wire({
    source: { event_types: ["a"] },
    respond: () => 410,
  });
  const { event } = await gateway.post(`/sources/${source.id}/events`, { type: "a", data: 1 });
  await gateway.delivery(event.id, { status: "held" });
  await page.goto(`/events/${event.id}`);
  await see("its receiver answered 410 Gone");
  await page.goto("/");
  await see("Source → Destination was paused: its receiver is gone");
  await page.goto(`/connections/${connection.id}`);
  await see("1 unfinished delivery");
  await inspect(tab, "gone");

  receiver.respond = (_request, response) => response.writeHead(429, { "retry-after": 1800 }).end();
  await button("Reactivate").click();
  await gateway.delivery(event.id, { status: "pending", attempts: 2 });
  for (const path of [`/connections/${connection.id}`, `/destinations/${destination.id}`]) {
    await page.goto(path);
    await see("Destination asked for a break");
    await see(/in 2\dm/);
  }
  await inspect(tab, "held");
  await button("Lift the hold").click();
  await page.getByText("asked for a break").waitFor({ state: "detached" });
});
