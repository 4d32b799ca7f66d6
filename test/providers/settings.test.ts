import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { senderFor } from "./sender-for.ts";
import { newKeys } from "./senders.ts";

test("the list of providers describes each for a form, can be paged, and agrees with the docs", async () => {
  const gateway = await startGateway();
  const { providers, next_cursor } = await gateway.get("/providers");
  expect(next_cursor).toBeNull();
  const ids = (matches) => providers.filter(matches).map(({ id }) => id);
  expect(ids((each) => each.needs_handshake_token)).toEqual(["meta"]);
  expect(ids((each) => each.takes_header)).toEqual(["token"]);
  expect(ids((each) => !each.name || !each.secret_label || !each.secret_help)).toEqual([]);
  expect(providers.find(({ id }) => id === "plaid")).toMatchObject({
    example_type: "TRANSACTIONS.SYNC_UPDATES_AVAILABLE",
    notes: [expect.stringContaining("names no customer"), expect.stringContaining("old timestamps")],
  });
  const [longest] = providers.toSorted((a, b) => b.tolerance_seconds - a.tolerance_seconds);
  await gateway.source({ provider: longest.id, verification_tolerance_seconds: longest.tolerance_seconds });
  const tooLong = { name: "Stripe", provider: "stripe", verification_tolerance_seconds: 604_801 };
  expect((await gateway.call("POST", "/sources", tooLong)).text).toContain("must be at most 604800");

  const half = Math.ceil(providers.length / 2);
  const first = await gateway.get(`/providers?limit=${half}`);
  const second = await gateway.get(`/providers?limit=${half}&cursor=${first.next_cursor}`);
  expect([[...first.providers, ...second.providers], second.next_cursor]).toEqual([providers, null]);

  const rows = readFileSync("docs/providers.md", "utf8").split("\n");
  for (const { id, dedupe_key, tolerance_seconds } of providers) {
    const cells = rows.find((row) => row.startsWith(`| \`${id}\` `))?.split(/\s*\|\s*/);
    const expected = [tolerance_seconds ? `${tolerance_seconds} s` : "", dedupe_key ? `\`${dedupe_key}\`` : ""];
    expect(cells?.slice(4, 6), id).toEqual(expected);
  }
});

test("a provider is named as people write it", async () => {
  const gateway = await startGateway();
  for (const [typed, id] of [
    [" GitHub\n", "github"],
    ["Lemon Squeezy", "lemon_squeezy"],
    ["standard-webhooks", "standard_webhooks"],
    ["WhatsApp", "meta"],
  ]) {
    expect(await gateway.source({ provider: typed })).toMatchObject({ provider: id, verification_enabled: true });
  }
});

test("settings that cannot work are refused with the cause, and change nothing", async () => {
  const gateway = await startGateway();
  const source = await gateway.source();
  const p384 = generateKeyPairSync("ec", { namedCurve: "P-384" }).publicKey.export({ format: "pem", type: "spki" });
  const privateKey = newKeys("sendgrid").key.export({ format: "pem", type: "pkcs8" });
  const key = (provider, verification_secret) => ({ provider, verification_secret });
  const custom = { verification_secret: "secret", verification_header: "X-Sig" };
  for (const [fields, message] of [
    [{ provider: "strype" }, /^provider is not a known provider.*verification_header.*stripe/],
    [{ provider: "constructor" }, /not a known provider/],
    [{ provider: "" }, /^provider must not be empty/],
    [key("github", " "), /must not be blank/],
    [key("discord", "abc123"), /^verification_secret must be a public key: 64 hex/],
    [key("sendgrid", "SG.an-api-key"), /P-256 public key/],
    [key("sendgrid", p384), /P-256 public key/],
    [key("sendgrid", privateKey), /P-256 public key/],
    [key("svix", "whsec_"), /whsec_ followed by base64/],
    [key("clerk", "sk_test_abc"), /whsec_ followed by base64/],
    [key("standard_webhooks", "whpk_AAAA"), /32 bytes/],
    [key("stripe", "sk_live_abc"), /looks like an API key, but Stripe needs the signing secret/],
    [key("slack", "xoxb-1-2"), /looks like an access token/],
    [key("twilio", `AC${"0".repeat(32)}`), /account SID/],
    [key("telegram", "12345:AbC"), /the bot's token/],
    [key("basic", "password"), /user:password/],
    [{ ...key("basic", "a:b"), verification_previous_secret: "old" }, /^verification_previous_secret must be/],
    [{ provider: "github", verification_tolerance_seconds: 60 }, /signs no timestamp/],
    [{ verification_secret: "secret" }, /^verification_header is required/],
    [{ ...custom, verification_payload_template: "{timestamp}.{body}" }, /needs a verification_timestamp_header/],
    [{ ...custom, verification_payload_template: "{path}{body}" }, /can name only/],
    [{ ...custom, verification_tolerance_seconds: 60 }, /needs a verification_timestamp_header/],
    [{ ...custom, verification_signature_key: "v1=" }, /the name alone/],
    [{ ...custom, verification_signature_prefix: "a\nb" }, /one line/],
  ]) {
    const { status, body, text } = await gateway.call("PATCH", `/sources/${source.id}`, fields);
    expect([status, body.error?.message], text).toEqual([422, expect.stringMatching(message)]);
  }
  expect(await gateway.get(`/sources/${source.id}`)).toEqual({ source });
});

test("a new provider must fit the stored secret, and removing one never opens a source that has a secret", async () => {
  const gateway = await startGateway();
  const { source } = await senderFor(gateway, "github");
  const patch = async (fields) => (await gateway.call("PATCH", `/sources/${source.id}`, fields)).body.error?.fields;
  expect(await patch({ provider: "discord" })).toHaveProperty("verification_secret");
  expect(await patch({ provider: null })).toHaveProperty("verification_header");
  expect(await patch(source)).toBeUndefined();
});

test("a public key may be pasted as PEM, wrapped or in capitals", async () => {
  const gateway = await startGateway();
  const sendGrid = await senderFor(gateway, "sendgrid");
  const pem = createPublicKey(sendGrid.key).export({ format: "pem", type: "spki" });
  for (const pasted of [pem, pem.replaceAll("\n", "\r\n"), pem.replaceAll("\n", ""), pem.replaceAll("\n", "\\n")]) {
    await sendGrid.change({ verification_secret: pasted });
    expect((await sendGrid.send()).status).toBe(200);
  }
  const discord = await senderFor(gateway, "discord");
  await discord.change({ verification_secret: discord.held.toUpperCase() });
  expect((await discord.send()).status).toBe(200);
});
