import * as fc from "fast-check";
import { expect, test } from "vitest";
import { CommandError } from "../../lib/cli/errors.ts";
import { harmless } from "../../lib/cli/output.ts";
import { typedUrl } from "../../lib/cli/urls.ts";
import manifest from "../../package.json" with { type: "json" };
import { pointedAt, runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { hookrail } from "./in-process.ts";

test("it shows its version, and every command's help has examples and --json", async () => {
  expect(await runCommand(["--version"]).exited).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: "" });
  expect(await runCommand([]).exited).toMatchObject({ code: 2, stderr: expect.stringContaining("Exit codes:") });
  for (const name of ["start", "listen", "send", "login-link", "api-key", "doctor"]) {
    const { code, stdout } = await runCommand([name, "--help"]).exited;
    expect(code).toBe(0);
    expect(stdout).toMatch(new RegExp(`--json.*Examples:.*hookrail ${name}`, "s"));
  }
});

test.for([
  [["lisen"], "Did you mean listen?"],
  [["listen", "github"], "missing required argument"],
  [["listen", "github", "ftp://host"], "must be a port or an http(s) URL"],
  [["listen", "github", "4000", "--timeout", "soon"], "--timeout must be"],
  [["listen", "github", "GATEWAY"], "is the gateway itself"],
  [["send", "URL", "--body", "{}"], "--body takes a file"],
  [["send", "URL", "--secret", "s"], "--provider"],
  [["api-key", "--region", "eu-west-1"], "--region needs --stack"],
])("%j is refused in one line, with exit code 2 and no request", async ([args, message]) => {
  const server = await startReceiver();
  const given = args.map((arg) => ({ GATEWAY: String(server.port), URL: server.url })[arg] ?? arg);
  const { code, stderr } = await hookrail(given, pointedAt(server));
  expect([code, stderr.includes("\n"), server.requests]).toEqual([2, false, []]);
  expect(stderr).toContain(message);
});

test("a missing key, a wrong key and a server that is no gateway each have their own exit code", async () => {
  const server = await startReceiver((_request, response) => void response.end("<html>"));
  const listen = async (env = {}) => {
    const { code, stderr } = await hookrail(["listen", "a", "4000", "--json"], { ...pointedAt(server), ...env });
    return [code, JSON.parse(stderr).error.code];
  };
  expect(await listen({ HOOKRAIL_API_KEY: " " })).toEqual([2, "usage"]);
  expect(await listen()).toEqual([3, "unreachable"]);
  server.respond = (_request, response) =>
    void response.writeHead(401).end('{"error":{"code":"unauthorized","message":"No."}}');
  expect(await listen()).toEqual([1, "failed"]);
});

test.for([
  ["3000", "http://localhost:3000/"],
  [" :3000/hooks\n", "http://localhost:3000/hooks"],
  ["LOCALHOST:3000/Hooks?a=b", "http://localhost:3000/Hooks?a=b"],
  ["127.0.0.1:3000", "http://127.0.0.1:3000/"],
  ["[::1]:3000", "http://[::1]:3000/"],
  ["hooks.example.com/x", "https://hooks.example.com/x"],
  ["HTTP://app:8080", "http://app:8080/"],
  ["/hooks", undefined],
  ["http:/localhost", undefined],
  ["70000", undefined],
  ["", undefined],
])("the URL %j reads as %s", ([typed, href]) => {
  const read = () => typedUrl(typed, "It", "https").href;
  if (href) expect(read()).toBe(href);
  else expect(read).toThrow(CommandError);
});

test("harmless text holds no control, and harmless JSON still means the same", () => {
  const nasty = fc.constantFrom("\u001b", "\u009b", "\r", "\n", "\u202e", "\u2028", "\u007f", "\\", "é", "😀");
  fc.assert(
    fc.property(fc.string({ unit: fc.oneof(nasty, fc.string({ unit: "binary" })) }), (text) => {
      expect(harmless(text)).not.toMatch(/[\p{Cc}\u202a-\u202e\u2028]/u);
      expect(JSON.parse(harmless(JSON.stringify(text)))).toBe(text);
    }),
    { seed: 1 },
  );
});
