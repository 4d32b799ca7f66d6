import { hash, randomBytes } from "node:crypto";
import { brotliCompressSync, constants, zstdDecompressSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DICTIONARY } from "../../functions/core/platform/dictionaries/webhooks-1.ts";
import { chunks } from "../../functions/core/platform/item.ts";
import { PACKING, packBody, unpackBody, unpackFolded } from "../../functions/core/platform/packing.ts";
import { foldUrls, unfoldUrls } from "../../functions/core/platform/url-folding.ts";
import { disguise } from "../../lib/dictionary/disguise.ts";
import { PAYLOADS } from "../bench/rig/webhooks.ts";
import { githubPayloads, range } from "../support/samples.ts";

const PACKERS = {
  z1: packBody,
  // As release 0.1.0 did.
  brotli: (body) => brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }),
};

test("the dictionary that stored bodies need has not changed", async () => {
  expect(hash("sha256", DICTIONARY)).toBe("6f74077d8c7e9ae4a4f5ecf1a0d5b7f877062ba4b28cef4e8cb7b9511c9e65a6");
  const stored = Buffer.from("ASi1L/0kbJ0AACBhZGF9BPBbscjM8NMZ77ONxk8c+sng", "base64");
  expect(String(await unpackBody(stored, "z1"))).toBe(
    '{"login":"ada","url":"https://api.github.com/users/ada","followers_url":"https://api.github.com/users/ada/followers"}',
  );
});

test.each(["brotli", "z1"])("%s gives back any bytes, from none to 4 MiB", async (packing) => {
  const roundTrip = async (body) => {
    expect((await unpackBody(await PACKERS[packing](body), packing)).equals(body)).toBe(true);
  };
  await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 2000, size: "max" }), roundTrip), { seed: 1 });
  const large = 4 * 1024 * 1024;
  for (const body of [Buffer.alloc(0), DICTIONARY, randomBytes(large), Buffer.alloc(large, PAYLOADS[0].body)]) {
    await roundTrip(body);
  }
});

test("bodies that are packed at the same time, by compressors that are used again, each come back alone", async () => {
  const bodies = range(120).map((index) => Buffer.from(randomBytes(index ** 2).toString("hex")));
  const packed = [];
  for (const some of chunks(bodies, 30)) packed.push(...(await Promise.all(some.map((body) => packBody(body)))));
  // What follows a frame that has ended exactly where the compressor's output chunk did.
  packed[7] = Buffer.concat([packed[7], Buffer.from("28b52ffd240001000099e9d851", "hex")]);
  expect((await Promise.all(packed.map((each) => unpackBody(each, PACKING)))).join()).toBe(bodies.join());
  expect(unpackFolded(packed).join()).toBe(bodies.join());
});

test.each([
  ["https://a.example/u/ada https://a.example/u/ada/repos", "https://a.example/u/ada https://a.example\x02/repos"],
  ["https://a.example/u/ada https://a.example/u/adam", "https://a.example/u/ada https://a.example\x01/adam"],
  ['https://a/x"https://b/x\\https://a/x', 'https://a/x"https://b/x\\https://a\x01'],
  ["https://a/1/2/3/4/5/6/7/8/9 https://a/1/2/3/4/5/6/7/8/9", "https://a/1/2/3/4/5/6/7/8/9 https://a\x08/9"],
  ["https://a/x\xa0https://a/x http://a/x https://a", "https://a/x\xa0https://a\x01 http://a/x https://a"],
])("URLs are folded and unfolded as stored bodies expect: %s", (text, folded) => {
  expect(foldUrls(text)).toBe(folded);
  expect(unfoldUrls(folded)).toBe(text);
});

test("bodies full of URLs, whole or broken, come back unchanged", async () => {
  const pieces = [
    "https://a",
    "https://a/",
    " https://a/x",
    '"https://b.c/x/',
    "/",
    "/x",
    "x",
    "\\",
    "\xa0",
    "\xff",
    "\0",
  ];
  const textOf = (some) =>
    fc.array(fc.constantFrom(...some), { maxLength: 60, size: "max" }).map((all) => all.join(""));
  await fc.assert(
    fc.property(textOf(pieces), (text) => unfoldUrls(foldUrls(text)) === text),
    { seed: 1, numRuns: 20_000 },
  );
  const withCounts = await fc.sample(textOf([...pieces, "\x01", "\x08"]), { seed: 1, numRuns: 200 });
  for (const body of [...withCounts.map((text) => Buffer.from(text, "latin1")), ...PAYLOADS.map(({ body }) => body)]) {
    expect((await unpackBody(await packBody(body), PACKING)).equals(body)).toBe(true);
  }
});

test("a dictionary with one wrong byte gives an error or the right body, and never different bytes", async () => {
  const { body } = PAYLOADS.find(({ headers }) => headers["x-github-event"] === "pull_request");
  const packed = (await packBody(body)).subarray(1);
  const folded = zstdDecompressSync(packed, { dictionary: DICTIONARY });
  const outcomes = range(Math.floor(DICTIONARY.length / 97)).map((step) => {
    const dictionary = Buffer.from(DICTIONARY);
    dictionary[step * 97] ^= 1;
    try {
      return zstdDecompressSync(packed, { dictionary }).equals(folded) ? "same" : "different";
    } catch {
      return "error";
    }
  });
  expect(new Set(outcomes)).toEqual(new Set(["same", "error"]));
  expect(() => zstdDecompressSync(packed)).toThrow();
});

test("a body that is cut short, or packed in an unknown way, is an error", async () => {
  const packed = await packBody(PAYLOADS[0].body);
  for (const length of range(packed.length)) {
    await expect(unpackBody(packed.subarray(0, length), PACKING)).rejects.toThrow();
  }
  await expect(unpackBody(packed, "z9")).rejects.toThrow('A newer release packed this body, as "z9"');
});

test("the dictionary holds nobody's values, and still saves over half on disguised payloads", async () => {
  expect(DICTIONARY.toString("latin1")).not.toMatch(/octo|codertocat|hello-world|21031067/i);
  const total = async (packing) =>
    (await Promise.all(PAYLOADS.map(({ body }) => PACKERS[packing](body)))).reduce(
      (sum, { length }) => sum + length,
      0,
    );
  expect((await total(PACKING)) / (await total("brotli"))).toBeLessThan(0.45);
});

test("a disguised payload keeps its fields and its repeats, and shares no names, ids or times with another", () => {
  const { body } = githubPayloads().find(({ name }) => name === "pull_request");
  const [original, one, other] = [body, disguise(body, "1"), disguise(body, "2")].map((text) => JSON.parse(text));
  expect(disguise(body, "1")).toBe(JSON.stringify(one));
  expect(Object.keys(one.pull_request)).toEqual(Object.keys(original.pull_request));
  expect(one.action).toBe(original.action);
  expect(one.repository.hooks_url).toBe(
    `https://api.github.com/repos/${one.sender.login}/${one.repository.name}/hooks`,
  );
  expect(one.sender.avatar_url).toContain(`/u/${one.sender.id}?`);
  for (const field of ["id", "node_id", "title", "body", "created_at", "statuses_url"]) {
    expect(new Set([original, one, other].map(({ pull_request }) => pull_request[field])).size, field).toBe(3);
  }
  expect(PAYLOADS.map(({ body }) => body).join()).not.toMatch(/octocat|codertocat|hello-world|21031067/i);
});
