/** The general search. Look-ups through the index are in `look-ups.test.ts`. */
import { brotliCompressSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { skimmer } from "../../functions/core/history/skim.ts";
import { mentions } from "../../functions/core/history/text-search.ts";
import { BodyView } from "../../functions/core/message/body-view.ts";
import { SECOND } from "../../functions/core/platform/clock.ts";
import { packBody } from "../../functions/core/platform/packing.ts";
import { startGateway } from "../support/gateway.ts";
import { logPartitionReadBy } from "../support/inspector.ts";
import { startTeam } from "../support/people.ts";
import { githubPayloads, inParallel } from "../support/samples.ts";

const typed = (type: string, more = {}) => ({ headers: { "content-type": type, ...more } });
const search = async (api, q: string, list = "events") =>
  (await api.all(`/${list}?${new URLSearchParams({ q })}`)).map(({ id }) => id);

test("q finds text as a person types it, however it was sent, and tells a viewer nothing of a token", async () => {
  const { gateway, join, grant } = await startTeam();
  const source = await gateway.source();
  const users = "https://a.example/users";
  const cases = {
    "INV/2027/0007": ["invoice=INV%2F2027%2F0007", typed("application/x-www-form-urlencoded")],
    "A&B-78": ["<order>A&amp;B-78</order>", typed("text/xml")],
    "555010203040": [null, { method: "GET", rest: "/cb?order=555010203040" }],
    "ada lovelace@example.com": [{}, { rest: "?to=Ada+Lovelace%40example.com" }],
    "+4930": [{}, { rest: "?phone=+4930" }],
    "/Köln": [{}, { rest: "/K%C3%B6ln" }],
    ZÜRICH: ['{"city":"Zu\u0308rich"}'],
    "café/1": ['{"place":"Caf\\u00e9\\/1"}'],
    escaped: ['{"word":"esc\\u0061ped"}'],
    東京: ['{"city":"東京"}'],
    "bär-7": [Buffer.from('{"id":"Bär-7"}', "latin1"), typed("application/json; charset=iso-8859-1")],
    "in sixteen": [Buffer.from('{"a":"in sixteen"}', "utf16le"), typed("application/json; charset=utf-16le")],
    zipped: [gzipSync('{"a":"zipped"}')],
    brotli: [brotliCompressSync(`{"a":"${"brotli".repeat(9)}"}`), typed("text/plain", { "content-encoding": "br" })],
    // The second URL is stored without the part that it shares with the first.
    "users/grace/repos": [{ url: `${users}/grace`, repos: `${users}/grace/repos` }],
    "far down": [{ noise: crypto.getRandomValues(Buffer.alloc(9000)).toString("hex"), end: "far down" }],
  };
  const ids = {};
  for (const [q, [body, options]] of Object.entries(cases)) ids[q] = await gateway.send(source, body, options);
  const echoes = [
    await gateway.send(source, { hook: source.url }),
    await gateway.send(source, brotliCompressSync(source.url), typed("text/plain", { "content-encoding": "br" })),
    await gateway.send(source, {}, { rest: `?from=${encodeURIComponent(source.url)}` }),
  ];

  const viewer = await join("viewer", grant("viewer"));
  for (const [index, q] of Object.keys(cases).entries()) {
    expect(await search(index % 2 ? gateway : viewer, q), q).toEqual([ids[q]]);
  }
  const guess = source.token.slice(30, 44);
  expect(await search(gateway, guess)).toEqual(echoes.toReversed());
  expect(await search(viewer, guess)).toEqual([]);

  const closed = await gateway.source({ verification_secret: "s", verification_header: "X" });
  await gateway.ingest(closed, "note=a%26b", {
    ...typed("application/x-www-form-urlencoded"),
    rest: `?n=77&u=${source.token}`,
  });
  const refused = (api, q) => search(api, q, "quarantined_webhooks").then(({ length }) => length);
  expect([await refused(viewer, "A&B"), await refused(viewer, "n=77"), await refused(viewer, guess)]).toEqual([
    1, 1, 0,
  ]);
});

test("a search stops when its time is up, says how far it got, and goes on from there", async () => {
  const gateway = await startGateway();
  gateway.clock.freeze();
  const source = await gateway.source();
  const wanted = await gateway.send(source, { word: "needle" });
  gateway.clock.advance(SECOND);
  await inParallel(40, () => gateway.send(source, { word: "hay" }));
  const all = await gateway.all("/events");
  expect(await gateway.get("/events?q=needle")).toMatchObject({ events: [{ id: wanted }], searched_to: null });

  const glance = await gateway.get("/events?q=needle&scan_limit=30");
  expect(glance).toMatchObject({ events: [], next_cursor: all[29].id, searched_to: all[29].received_at });
  expect(await gateway.get("/events?q=needle&scan_limit=41")).toMatchObject({ events: [{}], next_cursor: null });

  gateway.interceptors.push((call, proceed) => {
    if (call.user === "api" && logPartitionReadBy(call) === "0") gateway.clock.advance(8 * SECOND);
    return proceed();
  });
  const cut = await gateway.get("/events?q=needle");
  expect(cut).toMatchObject({ events: [], next_cursor: all[0].id, searched_to: all[0].received_at });
  gateway.interceptors.pop();
  expect((await gateway.get(`/events?q=needle&cursor=${cut.next_cursor}`)).events).toMatchObject([{ id: wanted }]);
});

test("skimming rules out nearly every body that lacks a text, and none that has it", async () => {
  const bodies = [
    ...githubPayloads().flatMap(({ body }, index) => (index % 8 ? [] : Buffer.from(body))),
    ...[
      "[]",
      `{"a":"300\u212a","b":"ALİ","c":"line\\nbreak"}`,
      `["https://a.example/voilà","https://a.example/voilàx"]`,
      `["${"long ".repeat(20_000)}"]`,
    ].map((text) => Buffer.from(text)),
  ];
  const rows = await Promise.all(
    bodies.map(async (body) => ({ item: { packing: "z1", size: body.length, body: await packBody(body) } })),
  );
  expect(skimmer("prj_0", { text: "no such/thing" })(rows).size).toBeGreaterThan(0.9 * rows.length);

  const excerpts = fc
    .tuple(fc.nat(bodies.length - 1), fc.nat(), fc.integer({ min: 1, max: 60 }), fc.boolean())
    .map(([index, at, length, isLoud]) => {
      const text = String(bodies[index]);
      const excerpt = text.slice(at % text.length).slice(0, length);
      return isLoud ? excerpt.toUpperCase() : excerpt;
    });
  const losesNothing = (text: string) =>
    [...skimmer("prj_0", { text })(rows)].every(
      (row) => !mentions(text, { path: "", query: "" }, new BodyView(bodies[rows.indexOf(row)])),
    );
  const examples = ["300k", "ALİ", "line\nbreak", "e/voilàx"].map((text) => [text]);
  fc.assert(fc.property(excerpts, losesNothing), { seed: 1, numRuns: 100, examples });
});
