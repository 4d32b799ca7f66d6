import { expect, test } from "vitest";
import { DAY, isoTime } from "../../functions/core/platform/clock.ts";
import { startGateway } from "../support/gateway.ts";
import { finished } from "../support/jobs.ts";
import { openTerminal, textOf } from "../support/manual.ts";
import { retries, SECRET, signed } from "../support/samples.ts";

test("each recipe of the manual mends its incident, as it is written", async () => {
  const gateway = await startGateway();
  const manual = textOf("docs/incidents.md");
  const wired = await gateway.wire({
    source: { provider: "github", verification_secret: "wrong" },
    connection: retries(1),
  });
  const { source, connection, receiver } = wired;
  const now = () => isoTime(gateway.clock.now());
  const send = (body: string, secret?: string) => gateway.ingest(source, body, { headers: signed(body, secret) });

  async function follow(heading: string, variables: object) {
    const [, commands] = new RegExp(`## ${heading}\n[^]*?\`\`\`sh\n([^]*?)\`\`\``).exec(manual);
    await openTerminal(gateway.url, { SOURCE: source.id, CONNECTION: connection.id, ...variables }).run(commands);
    for (const job of await gateway.all("/jobs?state=running")) await finished(gateway, job);
    await gateway.settled();
    return receiver.requests
      .splice(0)
      .map(({ text }) => text)
      .sort();
  }

  const SINCE = now();
  for (const body of ["ann", "bob"]) await send(body);
  expect(await follow("A wrong secret", { SECRET })).toEqual(["ann", "bob"]);
  expect(await follow("A bad deploy that answered 200", { SINCE, UNTIL: now() })).toEqual(["ann", "bob"]);

  await send("spam", "guessed");
  await follow("A leaked URL", { SINCE });
  expect((await gateway.get(`/sources/${source.id}`)).source.url).not.toBe(source.url);
  expect(await gateway.all("/quarantined_webhooks")).toEqual([]);

  const STALE = isoTime(gateway.clock.now() + 1000 * 60);
  await gateway.setStatus(connection, "paused");
  const stale = await send("stale");
  await gateway.delivery(stale.id, { status: "held" });
  await expect.poll(gateway.stored.moving).toEqual([]);
  gateway.clock.advance(DAY / 48);
  await send("fresh");
  expect(await follow("A long outage", { STALE })).toEqual(["fresh"]);

  await send("ann again", "guessed");
  await follow("An erasure request", { PERSON: "ann" });
  expect([await gateway.all("/events?q=ann"), await gateway.all("/quarantined_webhooks")]).toEqual([[], []]);
  expect(await gateway.all("/events")).toHaveLength(3);
});
