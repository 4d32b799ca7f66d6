import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { PRESET_IDS } from "../../functions/core/providers/catalogue.ts";
import { signedRequest } from "../../functions/core/providers/sample.ts";
import { startGateway } from "../support/gateway.ts";
import { IS_FULL_SIZE } from "../support/samples.ts";
import { PUBLISHERS } from "./publishers.ts";

const SIGNABLE = PRESET_IDS.filter((id) => !PUBLISHERS[id]);

const ed25519 = generateKeyPairSync("ed25519");
const p256 = generateKeyPairSync("ec", { namedCurve: "P-256" });
const { x, d } = ed25519.privateKey.export({ format: "jwk" });
const raw = (part, encoding) => Buffer.from(part, "base64url").toString(encoding);
const pem = ({ privateKey }) => privateKey.export({ format: "pem", type: "pkcs8" });
const SHARED = "whsec_c2hhcmVkIHNlY3JldCBmb3Igc2FtcGxlcw==";

/** What the source holds, and what the sender holds. */
const KEYS = {
  discord: [raw(x, "hex"), raw(d, "hex")],
  sendgrid: [p256.publicKey.export({ format: "der", type: "spki" }).toString("base64"), pem(p256)],
  basic: ["shop:password", "shop:password"],
  chargebee: ["shop:password", "shop:password"],
  postmark: ["shop:password", "shop:password"],
  adyen: ["0AF1", "0AF1"],
  salesforce: ["00D000000000001", "00D000000000001EAA"],
};

/** Providers that keep their proof inside a body of one shape: such a body, and a part of what is then sent. */
const SHAPED = {
  microsoft_graph: ['{"value":[{"id":1152921506151679042}]}', '[{"id":1152921506151679042,"clientState":'],
  salesforce: ["<a><OrganizationId>x</OrganizationId></a>", "<a><OrganizationId>00D000000000001EAA</"],
  braintree: ["<a/>", "&bt_payload=PGEvPg%3D%3D%0A"],
  mandrill: ["[1]", "mandrill_events=%5B1%5D"],
};

async function send(gateway, provider, [held, secret] = KEYS[provider] ?? [SHARED, SHARED], more = {}) {
  const source = await gateway.source({ provider, verification_secret: held });
  const { url, ...request } = signedRequest({ provider, secret, url: source.url, now: Date.now(), ...more });
  const response = await fetch(url, request);
  expect(response.ok, `${provider}: ${await response.text()}`).toBe(true);
  return gateway.event(response.headers.get("x-hookrail-event-id"));
}

test("every preset accepts its own sample, with the type that was asked for", async () => {
  const gateway = await startGateway();
  for (const provider of SIGNABLE) {
    const hasTypes = !["airtable", "dropbox", "basic", "token"].includes(provider);
    expect((await send(gateway, provider)).type, provider).toEqual(hasTypes ? expect.any(String) : null);
    const asked = await send(gateway, provider, undefined, { type: "cart.item.added" });
    expect(asked.type, provider).toBe(hasTypes ? "cart.item.added" : null);
  }
});

test("a body of one's own is signed as it is, except where the provider adds a field", async () => {
  const gateway = await startGateway();
  const body = '{ "id": 1152921506151679042 }\n';
  for (const provider of IS_FULL_SIZE ? SIGNABLE : ["github", "stripe", "linear", "mailgun", ...Object.keys(SHAPED)]) {
    const [shaped, part] = SHAPED[provider] ?? [];
    const event = await send(gateway, provider, undefined, { body: shaped ?? body });
    if (shaped) expect(event.body, provider).toContain(part);
    else if (["linear", "mailgun"].includes(provider)) expect(event.body).toContain('{"id":1152921506151679042,');
    else expect(event.body, provider).toBe(body);
  }
});

test("each form of key signs in the mode that it belongs to", async () => {
  const gateway = await startGateway();
  const headersOf = async (provider, keys) => (await send(gateway, provider, keys)).headers;
  expect(await headersOf("gitlab", ["a-token", "a-token\n"])).toHaveProperty("x-gitlab-token");
  expect(await headersOf("gitlab", [SHARED, SHARED])).not.toHaveProperty("x-gitlab-token");
  expect(await headersOf("discord", [raw(x, "hex"), pem(ed25519)])).toHaveProperty("x-signature-ed25519");
  const asymmetric = await headersOf("standard_webhooks", [`whpk_${raw(x, "base64")}`, `whsk_${raw(d, "base64")}`]);
  expect(asymmetric["webhook-signature"]).toMatch(/^v1a,/);
});

test.each([
  [{ provider: "strype" }, /"strype" is not a known provider.*stripe/],
  [{ provider: "github", secret: " " }, /blank/],
  [{ provider: "discord" }, /Ed25519 private key/],
  ...Object.keys(PUBLISHERS).map((provider) => [{ provider }, /cannot sign for/]),
  [{ provider: "sendgrid", secret: KEYS.sendgrid[0] }, /P-256 private key/],
  [{ provider: "svix", secret: `whpk_${raw(x, "base64")}` }, /Ed25519 private key/],
  [{ provider: "svix" }, /must be whsec_ followed by base64/],
  [{ provider: "basic" }, /user:password/],
  [{ provider: "linear", body: "[]" }, /must be a JSON object/],
])("a sample that cannot be signed says why: %j", (given, message) => {
  expect(() => signedRequest({ secret: "a secret", url: "http://localhost/x", now: 0, ...given })).toThrow(message);
});
