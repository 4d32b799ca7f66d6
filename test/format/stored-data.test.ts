/** Stored data opens, whole, in every later release. */

import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { currentVersion } from "../../functions/core/platform/formats.ts";
import { holding } from "../support/interceptors.ts";
import { startReceiver } from "../support/receiver.ts";
import { signed } from "../support/samples.ts";
import { expectAsSaved, openSample, startSampleReceiver } from "./sample.ts";

const SAMPLES = ["v1.json", "v2.json.gz", "v3.json.gz"];

/** The workers wait until `release`, so that the sample can first be read as it was saved. */
async function openHeld(name: string) {
  const { interceptor, release } = holding(({ user }) => user === "deliver" || user === "jobs");
  const { receiver, resolveHost } = await startSampleReceiver();
  return { ...(await openSample(name, { resolveHost, interceptors: [interceptor] })), receiver, release };
}

test("each format of events has a sample", () => {
  expect(SAMPLES).toHaveLength(currentVersion("event"));
});

test.each(SAMPLES)("%s reads as it did, and its work goes on", async (name) => {
  const { saved, gateway, release } = await openHeld(name);
  await expectAsSaved(gateway, saved);
  expect((await gateway.as({ cookie: saved.cookie }).get("/session")).session).toMatchObject(saved.session);
  release();

  const named = async (kind: string, name: string) => (await gateway.all(`/${kind}?name=${name}`))[0];
  const [source, connection] = [await named("sources", "Orders"), await named("connections", "Waiting")];
  const copy = '{"id":1}';
  expect((await gateway.event(await gateway.send(source, copy, { headers: signed(copy) }))).duplicate).toBe(true);

  const receiver = await startReceiver();
  const { id } = await gateway.destination(receiver.url);
  await gateway.patch(`/connections/${connection.id}`, { destination_id: id, status: "active" });
  await receiver.received(saved.waiting.length);
  expect(receiver.texts()).toEqual(saved.waiting);
});

test("what format 2 left to be adopted or retried is sent once, and no copy is", async () => {
  const { saved, gateway, receiver, release } = await openHeld("v2.json.gz");
  gateway.clock.advance(60_000);
  release();
  await gateway.sweep();
  await expect.poll(gateway.stored.moving).toEqual([]);

  const sent = Object.fromEntries(receiver.requests.map((request) => [request.url, request]));
  expect(receiver.requests.map(({ url }) => url).sort()).toEqual([
    "/Orders",
    "/leased",
    "/lost",
    "/published",
    "/retry",
  ]);
  expect(sent["/Orders"].text).toBe('{"id":2}');
  expect(JSON.parse(sent["/published"].text).data).toBe("second");
  for (const path of ["/leased", "/retry"]) expect(sent[path].headers["webhook-id"], path).toBe(saved.repeats[path]);
  for (const { headers, body } of receiver.requests.filter(({ url }) => url !== "/published")) {
    expect(hash("sha256", body)).toBe(saved.digests[`/events/${headers["x-hookrail-event-id"]}/body`]);
  }
});
