import { expect, test } from "vitest";
import { MINUTE } from "../../functions/core/platform/clock.ts";
import { logPartitionReadBy } from "../support/inspector.ts";
import { holding } from "../support/interceptors.ts";
import { startApp } from "./support/app.ts";

test("a search key is set on the source, and finds stored events as a quoted webhook-id does", async () => {
  const { gateway, page, link, button, field, see, audit, foresee, problemWith } = await startApp();
  const { source, receiver } = await gateway.wire();
  await gateway.send(source, { order: { "no.": "A-1" } }, { rest: "/first" });
  await receiver.received(1);
  await gateway.send(source, { order: { "no.": "A-12" } }, { rest: "/second" });

  await page.goto(`/sources/${source.id}/edit`);
  foresee(422, "/sources");
  await field("Search keys").fill("Authorization");
  await page.getByRole("button", { name: /^Save/ }).click();
  expect(await problemWith("Search keys")).toContain("a credential");
  await field("Search keys").fill(' X-Request-Id, order["no."] \n\n');
  await page.getByRole("button", { name: /^Save/ }).click();
  await see('X-Request-Id, order["no."]');

  await page.goto("/events");
  await link("POST /second").waitFor();
  await button("More filters").click();
  await field("Value of a search key").fill(" A-1 ");
  await link("POST /second").waitFor({ state: "detached" });
  await link("POST /first").waitFor();
  await audit();

  await button("Clear").click();
  await link("POST /second").waitFor();
  const quoted = receiver.requests[0].headers["webhook-id"] as string;
  await field("Search bodies").fill(quoted);
  await button("Find its event").click();
  await link("POST /first").waitFor();
  expect([await field("webhook-id").inputValue(), await link("POST /second").count()]).toEqual([quoted, 0]);
});

test("a long search says how far back it has got, and can be stopped and taken up again", async () => {
  // Each call has time for one event.
  const { gateway, page, link, button, see, audit, clickTwice } = await startApp({ pageSizes: { searchTime: 0 } });
  const source = await gateway.source();
  const ids = [];
  for (const body of ["needle", "hay", "hay", "hay"]) {
    ids.push(await gateway.send(source, body, { rest: `/${ids.length}` }));
    gateway.clock.advance(MINUTE);
  }
  const third = holding((call) => logPartitionReadBy(call) && call.input.ExclusiveStartKey?.sk.S === ids[2]);
  gateway.interceptors.push(third.interceptor);
  const cursors = [];
  page.on("request", (request) => void cursors.push(new URL(request.url()).searchParams.get("cursor")));

  await page.goto("/events?q=needle");
  await third.reached;
  await see(/Searching\. Nothing found back to/);
  expect(await page.getByRole("status").locator("time").getAttribute("datetime")).toBe(
    (await gateway.event(ids[2])).received_at,
  );
  await audit();

  await clickTwice(button("Stop"));
  await see(/Stopped\. Nothing found back to/);
  third.release();
  await audit();
  expect([await page.getByText("No events match").count(), cursors.includes(ids[1])]).toEqual([0, false]);

  await button("Go on").click();
  await link("POST /0").waitFor();
  await button("Stop").waitFor({ state: "detached" });
});
