import { cpSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRunFile } from "../../lib/local/run-file.ts";
import { API_KEY } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";
import { runCommand, startProcess } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";

const statusWith = async (url: string, key: string) =>
  (await fetch(`${url}/api/v1/sources`, { headers: { authorization: `Bearer ${key.trim()}` } })).status;

async function signIn(url: string, link: string) {
  const body = JSON.stringify({ token: /#token=(\S+)/.exec(link)[1] });
  return (await fetch(`${url}/api/v1/session`, { method: "POST", body })).status;
}

test("start prints a link that signs in, keeps the user's key to itself, and stops cleanly", async () => {
  const dataDir = temporaryFolder();
  const gateway = await startProcess(dataDir);
  expect(await signIn(gateway.url, gateway.output.stdout)).toBe(201);
  expect(statSync(join(dataDir, "run.json")).mode & 0o777).toBe(0o600);

  const second = await runCommand(["start"], { PORT: "0", HOOKRAIL_DATA_DIR: dataDir }).exited;
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/^hookrail: Another Hookrail .*\n$/) });
  expect(existsSync(join(dataDir, "run.json"))).toBe(true);

  const { code, stdout, stderr } = await gateway.kill("SIGINT");
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).not.toContain(API_KEY);
  expect(existsSync(join(dataDir, "run.json"))).toBe(false);
});

test("a busy port is explained, and a generated key is still shown by the start that works", async () => {
  const HOOKRAIL_DATA_DIR = temporaryFolder();
  const { port } = await startReceiver();
  const busy = await runCommand(["start"], { PORT: String(port), HOOKRAIL_DATA_DIR }).exited;
  expect(busy).toMatchObject({ code: 1, stderr: expect.stringMatching(/^hookrail: Port \d+ .* in use.*\n$/) });

  const { output } = runCommand(["start", "--json"], { PORT: "0", HOOKRAIL_DATA_DIR, HOOKRAIL_LOG_LEVEL: "warn" });
  await expect.poll(() => output.stdout).toContain("\n");
  const { url, api_key } = JSON.parse(output.stdout);
  expect(await statusWith(url, api_key)).toBe(200);
});

test("api-key and login-link work on a running gateway, a killed one, and a copy of either", async () => {
  const [dataDir, copy] = [temporaryFolder(), temporaryFolder()];
  const mint = async (folder: string, ...args: string[]) => {
    const { code, stdout, stderr } = await runCommand(args, { HOOKRAIL_DATA_DIR: folder }).exited;
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const first = await startProcess(dataDir);
  expect(await statusWith(first.url, await mint(dataDir, "api-key"))).toBe(200);
  const link = JSON.parse(await mint(dataDir, "login-link", "--json")).url;
  expect(link.startsWith(first.url)).toBe(true);
  expect(await signIn(first.url, link)).toBe(201);

  // The copy's run file names a gateway that is alive, and is not the copy's.
  first.child.kill("SIGSTOP");
  cpSync(dataDir, copy, { recursive: true });
  first.child.kill("SIGCONT");
  expect(await readRunFile(copy)).toBeUndefined();
  expect(await statusWith(first.url, await mint(copy, "api-key"))).toBe(401);

  await first.kill();
  expect(await readRunFile(dataDir)).toBeUndefined();
  const [key, later] = await Promise.all([mint(dataDir, "api-key", "--name", "CI"), mint(dataDir, "login-link")]);
  const second = await startProcess(dataDir);
  expect(await statusWith(second.url, key)).toBe(200);
  expect(await signIn(second.url, later)).toBe(201);
});

test("api-key makes no data folder where there was none", async () => {
  const HOOKRAIL_DATA_DIR = join(temporaryFolder(), "typo");
  const { code, stderr } = await runCommand(["api-key"], { HOOKRAIL_DATA_DIR }).exited;
  expect([code, existsSync(HOOKRAIL_DATA_DIR)]).toEqual([1, false]);
  expect(stderr).toContain("There is no data folder");
});
