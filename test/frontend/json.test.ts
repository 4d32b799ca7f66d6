import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatJson } from "../../frontend/src/text/json.ts";
import { githubPayloads } from "../support/samples.ts";

const formatted = (text) =>
  formatJson(text)
    ?.map((token) => token.text)
    .join("");

test("every digit, escape and repeated key stays as it was sent", () => {
  expect(formatted('\uFEFF{"id":1152921506151679042, "b":1.0,"b":"x\\/y","e":[1E400,{ }]}\r\n')).toBe(
    '{\n  "id": 1152921506151679042,\n  "b": 1.0,\n  "b": "x\\/y",\n  "e": [\n    1E400,\n    {}\n  ]\n}',
  );
});

test("any JSON is laid out as JSON.stringify would lay it out", async () => {
  function agrees(value) {
    expect(formatted(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  }
  await fc.assert(fc.property(fc.jsonValue({ maxDepth: 6, stringUnit: "binary" }), agrees), { seed: 6, numRuns: 500 });
  for (const { body } of githubPayloads()) agrees(JSON.parse(body));
});

test("what is not JSON is not formatted", () => {
  expect(["a=1&b=2", '{"a":1,}', '{"a":1} // note', ""].map(formatJson)).toEqual(Array(4).fill(undefined));
});

test("deep nesting does not multiply the size without bound", () => {
  const deep = "[".repeat(3000) + "]".repeat(3000);
  expect(formatted(deep).length).toBeLessThan(deep.length * 51);
});
