import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { EventWebhook } from "@sendgrid/eventwebhook";
import { verifyKey } from "discord-interactions";
import { expect, test } from "vitest";
import { chunks } from "../../functions/core/platform/item.ts";
import { PRESET_IDS } from "../../functions/core/providers/catalogue.ts";
import { PROVIDERS_PAGE, withPresetTable } from "../../lib/package/preset-table.ts";
import { startGateway } from "../support/gateway.ts";
import { IS_FULL_SIZE } from "../support/samples.ts";
import { PUBLISHERS } from "./publishers.ts";
import { senderFor } from "./sender-for.ts";
import { newKeys, SENDERS } from "./senders.ts";

test("every preset has a sender in these tests, and its row in the manual", () => {
  expect(PRESET_IDS.filter((id) => !SENDERS[id] && !PUBLISHERS[id])).toEqual([]);
  const cells = (page: string) => page.replace(/ +|-{3,}/g, "");
  const page = readFileSync(PROVIDERS_PAGE, "utf8");
  expect(cells(page), "Run npm run docs").toBe(cells(withPresetTable(page)));
});

// Several share a gateway, but not all, because a list of one source's events reads the others' too.
test.for(chunks(Object.keys(SENDERS), 6).map((names) => names.join(", ")))(
  "%s are verified, typed, released, rotated and deduplicated",
  async (names) => {
    const gateway = await startGateway();
    const presets = await gateway.all("/providers");
    for (const [index, name] of names.split(", ").entries()) {
      try {
        await takesOnlyTheGenuine(gateway, name);
        // `npm test` verifies every sender, and takes the first of each gateway through the rest.
        if (index > 0 && !IS_FULL_SIZE) continue;
        await keepsToItsPreset(gateway, name, presets);
        await releasesOnceItHasTheSecret(gateway, name);
        await takesThePreviousSecret(gateway, name);
      } catch (cause) {
        throw new Error(`${name}: ${cause.message}`, { cause });
      }
    }
  },
);

async function keepsToItsPreset(gateway, name, presets) {
  const listed = presets.find(({ id }) => id === SENDERS[name].provider);
  const tolerances = Object.values(SENDERS).flatMap((each) => (each.provider === listed.id && each.tolerance) || []);
  expect(listed.tolerance_seconds).toBe(tolerances[0] ?? null);

  if (SENDERS[name].tolerance) await minds(gateway, name, SENDERS[name].tolerance);
  if (listed.dedupe_key) await dropsRepeats(gateway, name, listed.dedupe_key);
}

async function takesOnlyTheGenuine(gateway, name) {
  const { type, coversBody = true, challenges = false } = SENDERS[name];
  const { tamper = (body) => body.replace("4200", "4201") } = SENDERS[name];
  const from = await senderFor(gateway, name, { wired: true });
  const good = await from.signed();
  const reply = await from.post(good);
  expect(reply.status, reply.text).toBeLessThan(300);
  expect((await gateway.event(reply.id)).type).toBe(type);

  const tampered = coversBody ? [await from.post({ ...good, body: tamper(good.body) })] : [];
  const mismatches = [...tampered, await from.send({ key: newKeys(name).key })];
  for (const { reason } of mismatches) expect(reason).toMatch(/does not match/);
  expect((await from.post({ body: "{}" })).reason).toMatch(/missing/);

  expect(await from.quarantined()).toHaveLength(mismatches.length + (challenges ? 0 : 1));
  expect(await from.events()).toHaveLength(1);
  expect((await from.receiver.received(1))[0].text).toBe(good.body);
  await gateway.delivery(reply.id, { status: "succeeded" });
}

async function releasesOnceItHasTheSecret(gateway, name) {
  const from = await senderFor(gateway, name, { verification_secret: null });
  expect((await from.send()).reason).toMatch(/no verification secret yet/);
  const [genuine] = await from.quarantined();
  await from.send({ key: newKeys(name).key });
  const forged = (await from.quarantined()).find(({ id }) => id !== genuine.id);
  gateway.clock.advance(3_600_000);

  const release = ({ id }) => gateway.call("POST", `/quarantined_webhooks/${id}/release`);
  expect((await release(genuine)).status).toBe(422);
  await from.change({ verification_secret: from.held });
  expect((await release(forged)).body.error.message).toMatch(/does not match/);
  const released = await release(genuine);
  expect([released.status, released.body.event?.type], released.text).toEqual([201, SENDERS[name].type]);

  const seen = [genuine, released.body, await gateway.event((await from.send()).id), gateway.logs];
  // A body is never altered. That viewers cannot read the secret in it has a test of its own.
  const kept = inspect(SENDERS[name].secretInBody ? gateway.logs : seen, {
    depth: null,
    maxArrayLength: null,
    maxStringLength: null,
  });
  expect([from.held, btoa(from.held)].filter((secret) => kept.includes(secret))).toEqual([]);
}

async function takesThePreviousSecret(gateway, name) {
  const { tolerance, refusedWith = 401 } = SENDERS[name];
  const from = await senderFor(gateway, name);
  const next = newKeys(name);
  await from.change({ verification_secret: `\uFEFF ${next.held}\r\n`, verification_previous_secret: from.held });
  expect([(await from.send()).id, (await from.send({ key: next.key })).id]).toEqual(Array(2).fill(expect.any(String)));
  // The reason comes from the secret that got further.
  const stale = tolerance && (await from.send({ at: gateway.clock.now() - (tolerance + 60) * 1000 }));
  if (stale) expect(stale.reason).toMatch(/tolerance/);
  await from.change({ verification_previous_secret: null });
  expect((await from.send()).status).toBe(refusedWith);
}

/** A signed time counts in both directions, within the preset's tolerance or the source's own. */
async function minds(gateway, name, tolerance) {
  const from = await senderFor(gateway, name);
  // Five seconds can pass between signing and checking on a busy machine.
  gateway.clock.freeze();
  const aged = (seconds) => from.send({ at: gateway.clock.now() - seconds * 1000 });
  expect((await aged(tolerance + 5)).reason).toMatch(new RegExp(`tolerance of ${tolerance} seconds.*old`));
  expect((await aged(-tolerance - 60)).reason).toMatch(/in the future/);
  expect((await aged(-tolerance + 5)).id).toMatch(/^evt_/);
  await from.change({ verification_tolerance_seconds: 7200 });
  expect((await aged(3600)).id).toMatch(/^evt_/);
  await from.change({ verification_tolerance_seconds: 10 });
  expect((await aged(20)).reason).toMatch(/tolerance of 10 seconds/);
  gateway.clock.thaw();
}

async function dropsRepeats(gateway, name, key) {
  const from = await senderFor(gateway, name);
  expect(from.source.dedupe).toBeNull();
  await from.change({ dedupe: { key, window: 3600 } });
  const isDuplicate = async (id) => (await gateway.event((await from.send({ id })).id)).duplicate;
  expect([await isDuplicate("a"), await isDuplicate("b"), await isDuplicate("a")]).toEqual([false, false, true]);
}

test("Discord's and SendGrid's own packages accept what reaches the receiver", async () => {
  const gateway = await startGateway();
  const delivered = async (name) => {
    const from = await senderFor(gateway, name, { wired: true });
    await from.send();
    return { ...(await from.receiver.received(1))[0], publicKey: from.held };
  };
  const discord = await delivered("discord");
  const { "x-signature-ed25519": signature, "x-signature-timestamp": timestamp } = discord.headers;
  expect(await verifyKey(discord.body, signature, timestamp, discord.publicKey)).toBe(true);

  const { publicKey, body, headers } = await delivered("sendgrid");
  const sendGrid = new EventWebhook();
  const parts = ["signature", "timestamp"].map((part) => headers[`x-twilio-email-event-webhook-${part}`]);
  expect(sendGrid.verifySignature(sendGrid.convertPublicKeyToECDSA(publicKey), body, ...parts)).toBe(true);
});
