/** Runs Node as a process of its own, and learns from it how much CPU time it used. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

const REPORT_CPU = `data:text/javascript,process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  process.getBuiltinModule("node:fs").writeSync(3, String((user + system) / 1000));
})`;

interface Options {
  env?: Record<string, string>;
  /** For a command that runs until Ctrl-C. It is asked after each piece of output. */
  isDone?(output: string): boolean | Promise<boolean>;
}

export async function runNode(args: string[], { env, isDone }: Options = {}) {
  const child = spawn(process.execPath, ["--import", REPORT_CPU, ...args], {
    env: { AWS_EC2_METADATA_DISABLED: "true", ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    timeout: 180_000,
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", async (piece) => {
    output += piece;
    if ((await isDone?.(output)) && !child.killed) child.kill("SIGINT");
  });
  const [[code], errors, cpuMs] = await Promise.all([once(child, "close"), text(child.stderr), text(child.stdio[3])]);
  if (code !== 0) throw new Error(`${args.join(" ")} ended with ${code}:\n${errors}\n${output.slice(-3000)}`);
  return { output, childCpuMs: Number(cpuMs) };
}

const bareTimes = new Map<string, number>();

/** The CPU time of a process that only runs `code`. The better of two, as the first may have to read the disk. */
export async function bareProcessMs(code: string) {
  const run = async () => (await runNode(["--input-type=module", "--eval", code])).childCpuMs;
  if (!bareTimes.has(code)) bareTimes.set(code, Math.min(await run(), await run()));
  return bareTimes.get(code);
}
