/** A power cut keeps only what was synced. So this reads the order of a real process's system calls, with strace. */
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY, client } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";
import { COMMAND } from "../support/process.ts";
import { range } from "../support/samples.ts";

const canTrace = spawnSync("strace", ["true"]).status === 0;

/** `began` and `ended` are line numbers. They differ when another thread's call came between. */
interface SystemCall {
  name: string;
  file: string;
  text: string;
  began: number;
  ended: number;
}

function parse(trace: string) {
  const calls: SystemCall[] = [];
  const latest = new Map<string, SystemCall>();
  trace.split("\n").forEach((text, line) => {
    const [, thread, name, file = ""] = /^(\d+) +(?:(\w+)\((?:\d+<(.*?)>)?|<\.\.\.)/.exec(text) ?? [];
    if (name) {
      calls.push({ name, file, text, began: line, ended: Number.POSITIVE_INFINITY });
      latest.set(thread, calls.at(-1));
    }
    if (thread && !text.endsWith("<unfinished ...>")) latest.get(thread).ended = line;
  });
  return calls;
}

async function startTraced(dataDir: string) {
  const traceFile = join(temporaryFolder(), "trace");
  const traced = ["-e", "trace=write,writev,fsync,fdatasync,/^rename"];
  // Slow syncs, which a reply that did not wait for them would overtake.
  const slowed = ["-e", "inject=fsync,fdatasync:delay_enter=10000"];
  const flags = ["-f", "--seccomp-bpf", "-y", "-s", "100000", "-o", traceFile, ...traced, ...slowed];
  const child = spawn("strace", [...flags, process.execPath, COMMAND, "start"], {
    env: { PATH: process.env.PATH, PORT: "0", HOOKRAIL_DATA_DIR: dataDir, HOOKRAIL_API_KEY: API_KEY },
    detached: true,
  });
  const exited = once(child, "exit");
  const stop = (signal: NodeJS.Signals) => child.exitCode === null && process.kill(-child.pid, signal) && exited;
  onTestFinished(async () => void (await stop("SIGKILL")));
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  await expect.poll(() => output).toContain("curl ");
  return {
    api: client(() => /running at (http:[^\s,]+)/.exec(output)[1]),
    async finish() {
      await stop("SIGTERM");
      return parse(readFileSync(traceFile, "latin1"));
    },
  };
}

test.runIf(canTrace)("no 2xx comes before the sync of its item, its body and their folders", async () => {
  const parent = realpathSync(temporaryFolder());
  const dataDir = join(parent, "data");
  const { api, finish } = await startTraced(dataDir);
  const { source, connection } = await api.wire();
  const send = (size: number) => Promise.all(range(6).map(() => api.send(source, randomBytes(size))));
  const [small, large] = await Promise.all([send(100), send(20_000)]);
  const calls = await finish();

  const first = (name: RegExp, file: RegExp, ...texts: string[]) =>
    calls.find(
      (call) => name.test(call.name) && file.test(call.file) && texts.some((each) => call.text.includes(each)),
    );
  const replyWith = (id: string) =>
    calls.find(({ file, text }) => file.startsWith("socket") && /"HTTP\/1.1 20\d/.test(text) && text.includes(id));
  const isSynced = (path: string, after: number, before: SystemCall) =>
    calls.some(
      ({ name, file, began, ended }) => /sync/.test(name) && file === path && began > after && ended < before.began,
    );

  for (const id of [connection.id, ...small, ...large]) {
    // The log's blocks can cut one mention in two, so look for the key too, which dynalite writes in hex.
    const write = first(/write/, /table\/\d+\.log$/, id, Buffer.from(id).toString("hex"));
    expect(isSynced(write.file, write.ended, replyWith(id)), `item of ${id}`).toBe(true);
  }
  for (const id of large) {
    const write = calls.findLast(({ name, file }) => name === "write" && file.includes(id));
    const rename = first(/^rename/, /^/, write.file);
    expect(isSynced(write.file, write.ended, rename), `body of ${id}`).toBe(true);
    expect(isSynced(join(dataDir, "bodies"), rename.ended, replyWith(id)), `name of ${id}`).toBe(true);
  }
  for (const folder of [parent, dataDir, join(dataDir, "table")]) {
    expect(isSynced(folder, 0, replyWith(source.id)), folder).toBe(true);
  }
});
