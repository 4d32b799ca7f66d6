import { onTestFinished, vi } from "vitest";
import { run } from "../../lib/cli/program.ts";

/** Runs a command in this process, which is quicker than a process of its own and lets AWS clients be mocked. */
export async function hookrail(args: string[], env: Record<string, string | undefined> = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const spies = ["log", "error"].map((name) => vi.spyOn(console, name).mockImplementation(() => {}));
  // A command listens for these until its process ends, and this process goes on.
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const earlier = signals.flatMap((signal) => process.listeners(signal));
  try {
    const code = await run(args);
    const [stdout, stderr] = spies.map((spy) => spy.mock.calls.join("\n"));
    return { code, stdout, stderr };
  } finally {
    for (const spy of spies) spy.mockRestore();
    for (const signal of signals) {
      for (const listener of process.listeners(signal)) if (!earlier.includes(listener)) process.off(signal, listener);
    }
  }
}
