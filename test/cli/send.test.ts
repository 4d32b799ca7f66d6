import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { verify } from "@octokit/webhooks-methods";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folder.ts";
import { startGateway } from "../support/gateway.ts";
import { pointedAt, runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { hookrail } from "./in-process.ts";

test("it signs as each source expects, found by its name", async () => {
  const gateway = await startGateway();
  const secret = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0";
  const sources = {
    stripe: { provider: "stripe" },
    twilio: { provider: "twilio" },
    "own header": { provider: "token", verification_header: "X-Token" },
    "own hmac": {
      verification_header: "X-Signature",
      verification_header_format: "kv",
      verification_algorithm: "sha512",
      verification_timestamp_key: "t",
      verification_payload_template: "{timestamp}.{body}",
    },
  };
  for (const [name, fields] of Object.entries(sources)) {
    const source = await gateway.source({ name, verification_secret: secret, ...fields });
    const send = (...more: string[]) => hookrail(["send", name.toUpperCase(), "--json", ...more], pointedAt(gateway));
    const sent = await send("--secret", secret);
    expect(sent.code, sent.stderr).toBe(0);
    expect(await gateway.event(JSON.parse(sent.stdout).event_id)).toMatchObject({ source_id: source.id });
    expect(await send("--secret", `${secret}AAAA`)).toMatchObject({ code: 1, stderr: expect.stringContaining("401") });
    expect(await send()).toMatchObject({ code: 2, stderr: expect.stringContaining("--secret") });
  }
});

test("a body from a file or from standard input is sent byte for byte, and --type sets the example's", async () => {
  const gateway = await startGateway();
  const source = await gateway.source({ provider: "github", verification_secret: "s3cret" });
  const args = ["send", source.url, "--provider", "GitHub", "--json"];
  const stored = async ({ stdout }) => gateway.event(JSON.parse(stdout).event_id);
  const env = { HOOKRAIL_SECRET: "s3cret" };
  expect((await stored(await hookrail([...args, "--type", "issues.closed"], env))).type).toBe("issues.closed");

  const body = '\ufeff{ "id":1152921506151679042 }\r\n';
  const file = join(temporaryFolder(), "body.json");
  writeFileSync(file, body);
  expect((await stored(await hookrail([...args, "--body", file], env))).body).toBe(body);
  const piped = runCommand([...args, "--body", "-"], env);
  piped.child.stdin.end(body);
  expect((await stored(await piped.exited)).body).toBe(body);
});

test("GitHub's own library accepts what it sends straight to a server", async () => {
  const receiver = await startReceiver();
  await hookrail(["send", `127.0.0.1:${receiver.port}/hook`, "--provider", "github", "--secret", "s3cret"]);
  const [{ text, headers }] = receiver.requests;
  expect(await verify("s3cret", text, headers["x-hub-signature-256"])).toBe(true);
});

test("an open source needs no secret, and a name that fits none or several says so", async () => {
  const gateway = await startGateway();
  const send = (...args: string[]) => hookrail(["send", ...args], pointedAt(gateway));
  const first = await gateway.source({ name: "Demo" });
  expect((await send("demo")).stdout).toMatch(/^Accepted with HTTP 200, as evt_/);
  expect((await send("demo", "--provider", "stripe")).code).toBe(0);
  expect((await send("demo", "--provider", "strype")).stderr).toContain("is not a known provider");
  expect((await send("dmo")).stderr).toContain('The project has "Demo"');
  const second = await gateway.source({ name: "demo" });
  expect((await send("demo")).stderr).toContain(`${first.id}, ${second.id}`);
  expect(await gateway.all("/events")).toHaveLength(2);
});
