import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { curlCommand } from "../../frontend/src/text/curl.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startReceiver } from "../support/receiver.ts";
import { range } from "../support/samples.ts";

/** Each would leave a file behind in the test's folder if a shell took it for code. */
const AWKWARD = [
  "'; touch made; '",
  "$(touch made)",
  "`touch made`",
  "\\'; touch made #",
  '"; touch made; "',
  "@command.sh",
  "%s %n !! ~ *",
];

async function shell() {
  const [receiver, folder] = [await startReceiver(), temporaryFolder()];
  async function run(request, rest = "") {
    const command = curlCommand({ http_method: "POST", headers: {}, ...request }, receiver.url + rest);
    // Nothing that a terminal would act on, or hide.
    expect(command).not.toMatch(/(?!\n)\p{C}/u);
    writeFileSync(join(folder, "command.sh"), command);
    await promisify(execFile)("sh", ["command.sh"], {
      cwd: folder,
      env: { PATH: process.env.PATH, CURL_HOME: folder },
    });
    expect(readdirSync(folder)).toEqual(["command.sh"]);
    return receiver.requests.at(-1);
  }
  return run;
}

test("shell syntax in a body, a header or a query arrives as text", async () => {
  const run = await shell();
  for (const text of AWKWARD) {
    const rest = `?a=${text.replaceAll(/[ #]/g, "+")}{1,2}[1-3]`;
    const received = await run({ body: text, headers: { "x-note": text, "x-`a`$b'": "1" } }, rest);
    expect(received).toMatchObject({ text, url: `/hook${rest}`, headers: { "x-note": text, "x-`a`$b'": "1" } });
  }
});

test("any text arrives byte for byte", async () => {
  const run = await shell();
  const pieces = fc.constantFrom(
    ...AWKWARD,
    "\n",
    "\r\n",
    "\t",
    "\0",
    "\x1b[201~",
    "\x03",
    "\uFEFF",
    "\u202E",
    "é",
    "😀",
    "\\",
  );
  const body = fc
    .array(fc.oneof(pieces, fc.string({ unit: "binary" })), { maxLength: 5 })
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(body, async (text) => {
      expect((await run({ body: text })).body).toEqual(Buffer.from(text));
    }),
    { seed: 6, numRuns: 40 },
  );
});

test("a binary body, and one too large for an argument, arrive whole", async () => {
  const run = await shell();
  const bytes = Buffer.from(range(256));
  expect((await run({ body_base64: bytes.toString("base64") })).body).toEqual(bytes);
  const large = "0123456789".repeat(50_000);
  expect((await run({ body: large })).text).toBe(large);
});

test("the method and the sender's own headers are kept, but not framing, redacted values or curl's own type", async () => {
  const run = await shell();
  const kept = { "webhook-signature": "v1,abc", "x-empty": "", "x-latin": "caf\xe9\tb" };
  const dropped = { host: "elsewhere", "content-length": "99", authorization: "[redacted]", "x-forwarded-for": "1" };
  const { method, headers } = await run({ http_method: "PUT", body: "a", headers: { ...kept, ...dropped } });
  expect(method).toBe("PUT");
  expect(headers).toMatchObject({ ...kept, "content-length": "1", host: expect.stringContaining("127.0.0.1") });
  expect(["authorization", "x-forwarded-for", "content-type"].filter((name) => name in headers)).toEqual([]);
  expect((await run({ http_method: "HEAD", body: "" })).method).toBe("HEAD");
});

test("no backslash stands inside quotes, where fish would read it as an escape", () => {
  expect(curlCommand({ http_method: "POST", headers: {}, body: "a\\'b" }, "u")).toContain(String.raw`'a'\\''\''b'`);
});
