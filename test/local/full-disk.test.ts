/**
 * A limit on the size of a process's files stands in for a full disk: both fail a write partway, and it needs no root.
 */
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { openSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY, client } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startGateway } from "../support/gateway.ts";
import { COMMAND } from "../support/process.ts";
import { range, retries } from "../support/samples.ts";

/** `hookrail start`, with its output in a file, which the limit covers too. `blocks` are of 512 bytes. */
async function startLimited(blocks: number | "unlimited") {
  const dataDir = temporaryFolder();
  const logFile = join(temporaryFolder(), "log");
  const output = openSync(logFile, "a");
  const child = spawn("sh", ["-c", `ulimit -S -f ${blocks} && exec "$@"`, "sh", process.execPath, COMMAND, "start"], {
    env: { PATH: process.env.PATH, PORT: "0", HOOKRAIL_DATA_DIR: dataDir, HOOKRAIL_API_KEY: API_KEY },
    stdio: ["ignore", output, output],
  });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  onTestFinished(async () => void (await kill()));
  const log = () => readFileSync(logFile, "utf8");
  await expect.poll(log).toContain("curl ");
  const api = client(() => /running at (http:[^\s,]+)/.exec(log())[1]);

  const acknowledged = new Map<string, Buffer>();
  /** Gives the status, which must be 200 or 503. A body of the default size stays in the table. */
  async function send(source, size = 3500) {
    const body = randomBytes(size);
    const { status, id } = await api.ingest(source, body);
    expect([200, 503]).toContain(status);
    if (id) acknowledged.set(id, body);
    return status;
  }

  /** After a kill the table is rebuilt from its log, where a torn record would hide the later ones. */
  async function expectNothingLost(receiver) {
    await kill();
    const gateway = await startGateway({ dataDir, sweeper: true });
    gateway.clock.advance(60_000);
    for (const [id, body] of acknowledged) {
      await gateway.delivery(id, { status: "succeeded" });
      expect((await gateway.download(`/events/${id}/body`)).bytes.equals(body), id).toBe(true);
      expect(receiver.requests.some((request) => request.body.equals(body))).toBe(true);
    }
  }

  return { api, child, dataDir, log, send, expectNothingLost };
}

test("a write that is cut short gets a 503, and the writes that follow it are kept", async () => {
  const { api, dataDir, send, expectNothingLost } = await startLimited(512);
  const { source, receiver } = await api.wire();
  expect(await send(source, 300_000)).toBe(503);
  expect(readdirSync(join(dataDir, "bodies"))).toEqual([]);

  // The table's log reaches the limit. The new log of the reopened table has room again.
  const burst = () => Promise.all(range(4).map(() => send(source)));
  await expect.poll(burst).toContain(503);
  await expect.poll(() => send(source)).toBe(200);
  expect(await send(source, 20_000)).toBe(200);
  await expectNothingLost(receiver);
});

// Only Linux can change the limit of a process that is running.
test.runIf(process.platform === "linux")("it stays up while nothing can be written, and then goes on", async () => {
  const { api, child, dataDir, log, send, expectNothingLost } = await startLimited("unlimited");
  const limit = (bytes: number | "unlimited") => execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
  const { source, receiver } = await api.wire({ connection: retries(50), respond: () => 500 });
  await send(source);
  await receiver.received(1);

  const tableLog = readdirSync(join(dataDir, "table")).find((name) => name.endsWith(".log"));
  limit(statSync(join(dataDir, "table", tableLog)).size + 3000);
  expect(await send(source)).toBe(503);
  limit(1);
  for (const size of [10, 20_000]) expect(await send(source, size)).toBe(503);
  expect((await api.call("POST", "/sources", { name: "Another" })).status).toBe(503);
  // The table is closed once a reopening has failed. The folder is still this process's.
  await expect.poll(async () => (await api.call("GET", "/sources")).status).toBe(503);
  await expect(startGateway({ dataDir })).rejects.toThrow("already using the data folder");

  receiver.respond = () => 200;
  const logged = log().length;
  limit("unlimited");
  await expect.poll(() => send(source, 20_000)).toBe(200);
  await expect.poll(() => log().slice(logged)).toContain('"status":"succeeded"');
  await expectNothingLost(receiver);
});
