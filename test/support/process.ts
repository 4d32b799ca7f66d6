import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { API_KEY } from "./client.ts";

export const COMMAND = fileURLToPath(new URL("../../bin/hookrail.ts", import.meta.url));

/** Runs the `hookrail` command as a process of its own, which is killed when the test ends. */
export function runCommand(args: string[], env: Record<string, string | undefined> = {}) {
  const { PATH, NODE_COMPILE_CACHE } = process.env;
  const child = spawn(process.execPath, [COMMAND, ...args], {
    env: { PATH, NODE_COMPILE_CACHE, AWS_EC2_METADATA_DISABLED: "true", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => void (await kill()));
  return { child, output, exited, kill };
}

/** `hookrail start` on a free port, once it is ready. */
export async function startProcess(dataDir: string, env = {}) {
  const running = runCommand(["start"], { PORT: "0", HOOKRAIL_DATA_DIR: dataDir, HOOKRAIL_API_KEY: API_KEY, ...env });
  await expect.poll(() => running.output.stdout + running.output.stderr).toContain("curl ");
  return { ...running, url: /running at (http:[^\s,]+)/.exec(running.output.stdout)[1] };
}

/** The variables that point a command at a gateway. */
export function pointedAt({ url }: { url: string }) {
  return { HOOKRAIL_URL: url, HOOKRAIL_API_KEY: API_KEY };
}

/** `hookrail listen`, once it has registered. */
export async function listenProcess(gateway: { url: string }, args: string[]) {
  const running = runCommand(["listen", ...args], pointedAt(gateway));
  await expect.poll(() => running.output.stdout + running.output.stderr).toMatch(/Listening to|"listening"/);
  return running;
}
