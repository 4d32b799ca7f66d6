import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inlinedPaths } from "../../frontend/src/screens/reference/openapi.ts";
import { startGateway } from "../support/gateway.ts";
import { HMAC_SOURCE, IS_FULL_SIZE } from "../support/samples.ts";
import { servedRoutes } from "../teams/served-routes.ts";

test("bad input gets its status and a message that names the field, and changes nothing", async () => {
  const gateway = await startGateway();
  const { source, destination, connection } = await gateway.wire();
  const spare = await gateway.destination("https://example.test/");
  const [S, D, C] = [`/sources/${source.id}`, `/destinations/${destination.id}`, `/connections/${connection.id}`];
  const pair = { source_id: source.id, destination_id: spare.id };
  const policy = (strategy: string, interval: number, max_attempts?: number) => ({
    retry_policy: { strategy, interval, max_attempts },
  });
  const before = await gateway.stored.revisions();

  for (const [call, body, status, words] of [
    ["POST /sources", "{", 400, "not valid JSON"],
    ["POST /sources", "[]", 400, "JSON object"],
    ["POST /sources", Buffer.from([0x22, 0xe9, 0x22]), 400, "not valid JSON"],
    ["POST /sources", "[".repeat(100_000), 400, "500 levels"],
    ["POST /sources", { name: "x".repeat(1024 * 1024) }, 413, "1048576"],
    ["POST /sources", {}, 422, "name is required"],
    ["POST /sources", { name: "  " }, 422, "name must not be empty"],
    ["POST /sources", { name: "a\u0000b" }, 422, "name must be one line"],
    ["POST /sources", { name: "a", verification_secrte: "s" }, 422, "verification_secrte is not a known field"],
    ["POST /sources", { source: { name: "a" }, verification_secret: "s" }, 422, "must be inside source"],
    ["POST /sources", { name: "a", verification_secret: "s" }, 422, "verification_header"],
    [`PATCH ${S}`, { ...HMAC_SOURCE, verification_secret: "" }, 422, "verification_secret must not be blank"],
    [`PATCH ${S}`, { ...HMAC_SOURCE, verification_algorithm: "md5" }, 422, "verification_algorithm must be one of"],
    [`PATCH ${S}`, { ...HMAC_SOURCE, verification_payload_template: "{timestamp}.{body}" }, 422, "timestamp"],
    [`PATCH ${S}`, { ...HMAC_SOURCE, verification_tolerance_seconds: 300 }, 422, "verification_tolerance_seconds"],
    [`PATCH ${S}`, { dedupe: { window: 86_401 } }, 422, "dedupe.window must be at most 86400"],
    [`PATCH ${S}`, { dedupe: { window: 0 } }, 422, "dedupe.window must be at least 1"],
    ["POST /destinations", { name: "a", url: "ftp://example.test/" }, 422, "url must be"],
    ["POST /destinations", { name: "a", url: "example.test/hook" }, 422, "url must be"],
    ["POST /destinations", { name: "a", url: "https://example.test", signing_secret: "plain" }, 422, "signing_secret"],
    [`PATCH ${D}`, { url: "https://example.test/other" }, 422, "url cannot be changed"],
    [`PATCH ${D}`, { headers: { "X-A": "1\r\nX-B: 2" } }, 422, "headers.X-A must be one line"],
    [`PATCH ${D}`, { headers: { "Bad Name": "1" } }, 422, "not a valid header name"],
    [`PATCH ${D}`, { headers: { Host: "a" } }, 422, "set by the gateway"],
    [`PATCH ${D}`, { headers: { "X-New": "[redacted]" } }, 422, "headers.X-New is the mask"],
    [`PATCH ${D}`, { timeout_seconds: 31 }, 422, "timeout_seconds must be at most 30"],
    [`PATCH ${D}`, { timeout_seconds: 1.5 }, 422, "timeout_seconds must be a whole number"],
    [`PATCH ${D}`, { rate_limit: 101, rate_limit_period: "second" }, 422, "rate_limit must be at most 100"],
    [`PATCH ${D}`, { rate_limit: 6001, rate_limit_period: "minute" }, 422, "rate_limit must be at most 6000"],
    [`PATCH ${D}`, { rate_limit_period: "minute" }, 422, "rate_limit_period needs a rate_limit"],
    ["POST /connections", { ...pair, destination_id: destination.id }, 422, "already connected"],
    ["POST /connections", { ...pair, source_id: "src_nope" }, 404, "source_id"],
    ["POST /connections", { ...pair, ...policy("linear", 1, 51) }, 422, "max_attempts must be at most 50"],
    ["POST /connections", { ...pair, ...policy("linear", 86_401, 8) }, 422, "7 days"],
    [`PATCH ${C}`, { destination_id: spare.id, ...policy("exponential", 60, 15) }, 422, "7 days"],
    [`PATCH ${C}`, policy("linear", 1), 422, "retry_policy.max_attempts is required"],
    [`PATCH ${C}`, { status: "off" }, 422, "status must be one of"],
    [`PATCH ${C}`, { routing_rule: { method: "POST" } }, 422, "routing_rule.method is not a known field"],
    [`PATCH ${C}`, { routing_rule: { body: { a: { b: 1 } } } }, 422, "routing_rule.body.a must be text"],
    [`PATCH ${C}`, { routing_rule: { body: { coupon: "" } } }, 422, "routing_rule.body.coupon must not be blank"],
    [`PATCH ${C}`, { routing_rule: { body: { coupon: " \n" } } }, 422, "routing_rule.body.coupon must not be blank"],
    [`PATCH ${C}`, { routing_rule: { headers: { "X-A": " " } } }, 422, "routing_rule.headers.X-A must not be blank"],
    [`PATCH ${C}`, { routing_rule: { headers: { "X-A": null } } }, 422, "routing_rule.headers.X-A must not be blank"],
    [`PATCH ${C}`, { routing_rule: { path: "/a%3Fb" } }, 422, "routing_rule.path is matched without the query"],
    [`PATCH ${C}`, { event_types: ["invoice.paid"] }, 422, "event_types cannot match"],
    [`PATCH ${C}`, { event_types: ["*"] }, 422, "give the source a type_key"],
    [`PATCH ${C}`, { tenant: "a" }, 422, "tenant cannot match"],
    ["POST /connections", { ...pair, tenant: "a" }, 422, "tenant cannot match"],
    [`PATCH ${S}`, { token: "mine" }, 422, "token cannot be set; POST /sources/:id/token/rotation"],
    [`PATCH ${S}`, { url: `${source.url}x` }, 422, "url cannot be set; POST /sources/:id/token/rotation"],
    [`PATCH ${S}`, { provider: "github", type_key: "kind" }, 422, "type_key is for a source without a provider"],
    [`PATCH ${S}`, { type_key: "Authorization" }, 422, "type_key is a credential"],
    ["POST /sources", { name: "a", event_types: ["a"], type_key: "kind" }, 422, "type_key does not apply"],
    [`POST ${D}/secret/rotation`, { grace: 0 }, 422, "grace is not a known field"],
    [`POST ${D}/secret/rotation`, { grace_seconds: 604_801 }, 422, "grace_seconds must be at most 604800"],
    [`POST ${C}/activation`, { status: "paused" }, 422, "status is not a known field"],
    [`DELETE ${C}`, { dry_run: true }, 422, "dry_run is not a known field"],
    ["GET /events?stauts=failed", undefined, 422, "stauts"],
    ["GET /events?status=faild", undefined, 422, "status must be one of"],
    ["GET /events?status=failed&status=pending", undefined, 422, "more than once"],
    ["GET /events?from=01/02/2027", undefined, 422, "from could have the day or the month first"],
    ["GET /events?from=2027-02-01&to=2027-01-01", undefined, 422, "from is later than to"],
    ["GET /events?limit=101", undefined, 422, "limit"],
    ["GET /events?cursor=zzz", undefined, 422, "cursor"],
    ["GET /events?delivery_status=dead", undefined, 422, "on_connection"],
    ["POST /events/bulk_retry?status=failed", {}, 422, "in the body"],
    ["POST /events/bulk_retry", { source_id: "" }, 422, "source_id"],
    ["POST /events/bulk_replay", { connection_id: connection.id, sourceid: "a" }, 422, "sourceid"],
    ["POST /events/bulk_replay", {}, 422, "connection_id is required"],
    [`GET /events/${"x".repeat(3000)}`, undefined, 404, "not found"],
    [`DELETE /sources/${destination.id}`, undefined, 404, "not found"],
    ["GET /sources/%E0%A4%A", undefined, 404, "not found"],
    ["GET /nothing", undefined, 404, "no such route"],
  ]) {
    const reply = await gateway.call(...call.split(" "), body);
    expect([call, reply.status, reply.body.error.message]).toEqual([call, status, expect.stringContaining(words)]);
  }
  expect(await gateway.stored.revisions()).toEqual(before);
});

test("no value in any documented field makes the API fail", async () => {
  const gateway = await startGateway();
  const { source, destination, connection } = await gateway.wire({ connection: { status: "paused" } });
  const paths = inlinedPaths(await gateway.get("/openapi.json"));
  const odd = fc.constantFrom("__proto__", "constructor", "\ud800", "", " ", "#", "1e999", -1, 2 ** 53);
  const values = fc.oneof(
    odd,
    fc.jsonValue({ maxDepth: 2 }),
    fc.dictionary(odd.map(String), odd, { noNullPrototype: true }),
  );

  for (const [method, pattern, id] of [
    ["patch", "/sources/{id}", source.id],
    ["patch", "/destinations/{id}", destination.id],
    ["patch", "/connections/{id}", connection.id],
    ["post", "/events/bulk_retry", ""],
  ]) {
    const { properties } = paths[`/api/v1${pattern}`][method].requestBody.content["application/json"].schema;
    const bodies = fc.dictionary(fc.constantFrom(...Object.keys(properties)), values, { minKeys: 1, maxKeys: 1 });
    for (const body of await fc.sample(bodies, { seed: 5, numRuns: IS_FULL_SIZE ? 120 : 30 })) {
      const { status } = await gateway.call(method.toUpperCase(), pattern.replace("{id}", id), body);
      expect(status, JSON.stringify(body)).toBeLessThan(500);
    }
  }
});

test("text far past its limit is refused for its length, and not searched for patterns first", async () => {
  const gateway = await startGateway();
  const lineEnds = `a${"\n".repeat(450_000)}b`;
  for (const [path, field, fields] of [
    ["/sources", "dedupe.key", { name: "A", dedupe: { key: `["${".".repeat(900_000)}"]` } }],
    ["/sources", "verification_signature_prefix", { name: "A", verification_signature_prefix: lineEnds }],
    ["/events/bulk_retry", "q", { q: lineEnds }],
  ]) {
    const { status, body } = await gateway.call("POST", path, fields);
    expect(status).toBe(422);
    expect(body.error.message).toMatch(new RegExp(`^${field} must be at most \\d+ characters$`));
  }
});

test("no list takes a blank filter for everything, and no write ignores an unknown field", async () => {
  const gateway = await startGateway();
  const surprises = [];
  for (const { method, path, operation } of await servedRoutes(gateway)) {
    if (!operation.security.some(({ apiKey }) => apiKey)) continue;
    const target = path.replace("{id}", "missing");
    const filters = (operation.parameters ?? []).filter(
      (parameter) => parameter.in === "query" && !["cursor", "limit", "sort", "window"].includes(parameter.name),
    );
    const calls = filters.flatMap(({ name }) =>
      [`${target}?${name}=`, `${target}?${name}=%20`].map((url) => [name, url]),
    );
    if (method !== "GET") calls.push(["no_such_field", target, { no_such_field: 1 }]);
    for (const [field, url, body] of calls) {
      const reply = await gateway.call(method, url, body);
      if (reply.status !== 422 || !reply.body.error.fields[field]) surprises.push(`${method} ${url}: ${reply.text}`);
    }
  }
  expect(surprises).toEqual([]);
});
