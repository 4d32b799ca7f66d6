import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { runInSandbox, SandboxBusyError } from "../../functions/core/payload/sandbox/pool.ts";
import { transformed, transformProblem } from "../../functions/core/payload/transform.ts";
import { githubPayloads, IS_FULL_SIZE, range } from "../support/samples.ts";

const input = (body: string | Buffer = "{}", headers = {}) => ({
  headers,
  body: Buffer.from(body),
  path: "/p",
  query: "a=1",
});
const wrapped = (statements: string) => `function transform(request) { ${statements} }`;
const run = (statements: string, body?: string | Buffer, headers = {}) =>
  transformed(wrapped(statements), input(body, headers));
const textOf = async (statements: string, body?: string) => {
  const result = await run(statements, body);
  return result.message ?? result.body.toString();
};

const BIG = "1152921506151679042";

test.each([
  ["a spread", "return { body: { ...request.body, n: 1 } }", `{"id":${BIG},"n":1}`],
  ["JSON.stringify", "return { body: JSON.stringify([request.body.id]) }", `[${BIG}]`],
  ["JSON.parse", `return { body: JSON.parse('[-${BIG}]') }`, `[-${BIG}]`],
  ["a reviver", `return { body: JSON.parse('[${BIG}]', (k, v) => k ? v + 1n : v) }`, "[1152921506151679043]"],
  ["a replacer", "return { body: JSON.stringify(request.body, (k, v) => k ? String(v) : v) }", `{"id":"${BIG}"}`],
  ["a list of names", "return { body: JSON.stringify(request.body, ['id'], 1) }", `{\n "id": ${BIG}\n}`],
  ["concatenation", "return { body: 'id ' + request.body.id }", `id ${BIG}`],
])("a big integer keeps every digit through %s", async (_name, statements, expected) => {
  expect(await textOf(statements, `{"id":${BIG}}`)).toBe(expected);
});

test("numbers that the code leaves alone keep their spelling, and its own numbers take none of it", async () => {
  const fields = '"price":10.50,"one":1.0,"rate":0.123456789012345678901,"huge":1e400,"zero":-0';
  expect(await textOf("return { body: { ...request.body, count: 1, moved: request.body.rate } }", `{${fields}}`)).toBe(
    `{${fields},"count":1,"moved":0.123456789012345678901}`,
  );
  expect(await textOf("request.body.price *= 2; return request", '{"price":10.50}')).toBe('{"price":21}');
  expect(await textOf("return { body: request.body.a }", '{"a":[{"n":1.0},{"n":1}]}')).toBe('[{"n":1},{"n":1}]');
});

test("any JSON and any integer come out of a transform as they went in", async () => {
  await fc.assert(
    fc.asyncProperty(fc.json({ stringUnit: "binary" }), fc.bigInt(), async (json, integer) => {
      const fields = `"a":${JSON.stringify(JSON.parse(json))},"n":${integer},"s":"${integer}"`;
      expect(await textOf("return { body: [JSON.parse(JSON.stringify(request.body))] }", `{${fields}}`)).toBe(
        `[{${fields}}]`,
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("GitHub's payloads survive being rebuilt by a transform", async () => {
  for (const { body } of githubPayloads())
    expect(await textOf("return { body: [request.body] }", body)).toBe(`[${body}]`);
});

test("a body that is omitted or handed back keeps its bytes, its type and its encoding", async () => {
  const headers = { "content-type": "application/x-thing; v=1", "content-encoding": "br" };
  const bodies = [
    Buffer.from(range(256)),
    Buffer.alloc(4 * 1024 * 1024).fill(255, 0, 1),
    Buffer.from('{ "a": "\xe9" }', "latin1"),
  ];
  for (const body of bodies) {
    for (const statements of ["return request", "return { headers: {} }"]) {
      const result = await run(statements, body, headers);
      expect(result.headers).toEqual(headers);
      expect(result.body.equals(body)).toBe(true);
    }
  }
  expect(await textOf("return request", '{ "b":1.0, "a":"x\\/y" }\n')).toBe('{ "b":1.0, "a":"x\\/y" }\n');
});

test("type and encoding follow a new body", async () => {
  const headersOf = async (...given: Parameters<typeof run>) => (await run(...given)).headers;
  const json = { "content-type": "application/json" };
  const zipped = { ...json, "content-encoding": "gzip", "content-md5": "old" };
  const inflated = await run("request.body.b = 2; return request", gzipSync('\ufeff{"a":1}'), zipped);
  expect([inflated.headers, String(inflated.body)]).toEqual([json, '{"a":1,"b":2}']);

  const form = { "content-type": "application/x-www-form-urlencoded" };
  expect(await headersOf("return { ...request, body: { raw: request.body } }", "a=1", form)).toEqual(json);
  expect(await headersOf("return { headers: { 'Content-Type': 'a/b' }, body: [] }")).toEqual({ "content-type": "a/b" });
  expect(await headersOf("return { body: 'é' }", "x", { "content-type": "text/plain; charset=latin1" })).toEqual({
    "content-type": "text/plain; charset=utf-8",
  });
});

test("headers are looked up, changed and deleted in any case", async () => {
  const statements = `const h = request.headers;
    h["X-A"] += "!"; delete h["X-B"]; h["X-New"] = 0; h["x-NEW"] = [1, true];
    return { headers: h, body: [h["X-a"], "X-A" in h, h.hasOwnProperty("X-A"), request.path, request.query] }`;
  const result = await run(statements, "{}", { "x-a": "a", "x-b": "b" });
  expect(result.transformedHeaders).toEqual({ "x-a": "a!", "X-New": "1, true" });
  expect(JSON.parse(result.body)).toEqual(["a!", true, true, "/p", "a=1"]);
  const spread = await run("return { headers: { ...request.headers, 'X-A': 2, 'X-B': undefined } }", "", {
    "x-a": "a",
    "x-b": "b",
  });
  expect(spread.headers).toEqual({ "x-a": "2" });
});

test.each([
  ["\n\nreturn request.body.a.b", "TypeError: cannot read property 'b' of undefined (line 3)"],
  ["throw { why: 'no' }", '{"why":"no"}'],
  ["", "not undefined"],
  ["return [1]", "not array"],
  ["return { headers: 'x' }", "headers must be an object"],
  ["return { headers: { a: {} } }", "The header a must be text"],
  ["return { headers: { a: 'x\\r\\nHost: b' } }", "line break"],
  ["return { headers: { 'a: b': 'x' } }", "not a valid header name"],
  ["return { headers: { a: 'x'.repeat(70000) } }", "64 KB"],
  ["return { body: new Uint8Array(1) }", "not uint8array"],
  ["request.body.me = request.body; return request", "circular"],
  ["return { body: 'é'.repeat(2 ** 21 + 1) }", "4 MiB"],
  ["return new Promise(() => {})", "never settles"],
  ["return require('fs')", "'require' is not defined"],
  ["for (;;) try { for (;;); } catch {}", "1 second"],
  ["Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)", "1 second"],
  ["return { body: { toJSON() { for (;;); } } }", "1 second"],
  ["const all = []; for (;;) all.push(new Uint8Array(1000))", "64 MiB"],
  ["const all = []; try { for (;;) all.push(new Uint8Array(1e6)) } catch { all.length = 0 } return {}", "64 MiB"],
  ["new Uint8Array(65 * 2 ** 20)", "64 MiB"],
  ["return transform(request)", "stack overflow"],
  ["eval('('.repeat(1e5))", "stack overflow"],
  ["JSON.parse('['.repeat(1e6))", "stack overflow"],
])("a transform fails with its cause, and the next one runs: %s", async (statements, cause) => {
  const failure = await run(statements);
  expect(failure).toEqual({ code: "transformation_failed", message: expect.stringMatching(/^TransformationError: /) });
  expect(failure.message).toContain(cause);
  expect(await textOf("return { body: 'fine' }")).toBe("fine");
});

test("a transform may be async or an arrow, may use most of its memory, and keeps no state", async () => {
  const code = `let runs = 0;
    const transform = async () => {
      const seen = [++runs, globalThis.mark, {}.mark, new Uint8Array(56 * 2 ** 20).length > 0];
      globalThis.mark = Object.prototype.mark = await 1;
      return { body: seen };
    };`;
  for (const each of [code, code, code.replace("56", "1"), code.replace("56", "1")]) {
    expect(String((await transformed(each, input())).body)).toBe("[1,null,null,true]");
  }
  expect(await transformProblem(`\ufeff${code.replaceAll("\n", "\r\n")}`)).toBeUndefined();
});

test("console output is bounded, and survives a run that had to be killed", async () => {
  const logsOf = async (statements: string) => (await runInSandbox({ code: wrapped(statements), input: input() })).logs;
  expect(await logsOf("for (let i = 0; i < 1000; i++) console.log(i)")).toHaveLength(101);
  expect((await logsOf("for (let i = 0; i < 99; i++) console.log('x'.repeat(1e5))")).join("").length).toBeLessThan(
    66_000,
  );
  expect(await logsOf("console.warn('a', { n: 1n }, undefined); [].indexOf.call({ length: 2 ** 50 }, 1)")).toEqual([
    'a {"n":1} undefined',
  ]);
});

// It burns six seconds of processor time. `journeys/transforms` always runs such a backlog through the gateway.
test.runIf(IS_FULL_SIZE)(
  "a code that loops takes one thread, and its backlog is turned away and not failed",
  async () => {
    const task = { code: wrapped("for (;;);"), input: input() };
    const ends = [];
    const backlog = range(200).map(() =>
      runInSandbox(task, { canPostpone: true }).then(
        ({ problem }) => ends.push(problem),
        (error) => ends.push(error.constructor),
      ),
    );
    expect(await textOf("return { body: 'fine' }")).toBe("fine");
    expect(ends.filter((end) => end !== SandboxBusyError).length).toBeLessThan(5);
    await Promise.all(backlog);
    expect(ends.filter((end) => end === SandboxBusyError).length).toBeGreaterThan(150);
  },
);

test("a new body that lacks its wrapper fails, and does not let the old one through", async () => {
  expect(await textOf("return { id: request.body.id }", '{"id":1,"card":"4242"}')).toMatch(/has id, but no .* body/);
  for (const kept of ["{}", "{ path: '/other' }", "{ headers: {}, note: 1 }"]) {
    expect(await textOf(`return ${kept}`, '{"id":1}')).toBe('{"id":1}');
  }
});

test("text that is not UTF-8 never goes out with characters replaced", async () => {
  const latin1 = Buffer.from('{"id":1,"name":"caf\xe9"}', "latin1");
  expect((await run("request.body.id++; return request", latin1)).message).toMatch(/^TransformationError: .*not UTF-8/);
  expect((await run("return request", latin1)).body).toEqual(latin1);
  expect(await textOf("return { body: [request.body.id] }", latin1)).toBe("[1]");
  expect(await textOf("return { body: [request.body] }", gzipSync('"\ufffd"'))).toBe('["\ufffd"]');
});
