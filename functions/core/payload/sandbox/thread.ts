import { extname } from "node:path";
import { cpuMs, OUT_OF_TIME, type Report, type Run, type Task, TIME_LIMIT_MS } from "./protocol.ts";

// Not an `import`, which would load the module at each cold start of a function that never starts a thread.
const threads = (): typeof import("node:worker_threads") => process.getBuiltinModule("node:worker_threads");

const WATCH_EVERY_MS = 100;

/** Lets code that can be interrupted end by itself. */
const GRACE_MS = 50;

/** By the wall clock. A thread that has not answered by then is stuck, or starved, through no fault of the code. */
const GIVE_UP_AFTER_MS = 30_000;

/** The gateway's end of one sandbox thread, which runs one task at a time. */
export class Thread {
  readonly #stopAt = new Float64Array(new SharedArrayBuffer(8)).fill(Number.POSITIVE_INFINITY);
  // biome-ignore lint/style/useTemplate: bundlers take a template in this place for a set of files to include
  readonly #worker = new (threads().Worker)(new URL("./worker" + extname(import.meta.url), import.meta.url), {
    workerData: this.#stopAt,
    // The thread sees none of the gateway's variables, except that it shares Node's compile cache if there is one.
    env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE ?? "" },
    execArgv: [],
    resourceLimits: { stackSizeMb: 8, maxYoungGenerationSizeMb: 8 },
  });
  #current: { onReport(report: Report): void; onFault(error: unknown): void } | undefined;
  #isUsable = true;

  constructor() {
    const onFault = (error: unknown): void => {
      this.#isUsable = false;
      this.#current?.onFault(error);
    };
    this.#worker
      .on("message", (report: Report) => this.#current?.onReport(report))
      .on("error", onFault)
      .on("exit", (code) => onFault(new Error(`The sandbox thread exited with code ${code}`)))
      .unref();
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  /** Rejects only for a fault of ours. */
  async run(task: Task): Promise<Run> {
    const { promise, resolve, reject } = Promise.withResolvers<Run>();
    const logs: string[] = [];
    this.#current = {
      onFault: reject,
      onReport: (report) => {
        if ("log" in report) return void logs.push(report.log);
        if (report.isSpent) this.#isUsable = false;
        resolve({ ...report.verdict, cpuMs: report.cpuMs, logs });
      },
    };
    // This timer, and not the thread, keeps the process alive while someone waits for the run.
    let looks = 0;
    const watch = setInterval(async () => {
      const isStuck = ++looks * WATCH_EVERY_MS > GIVE_UP_AFTER_MS;
      if (!isStuck && !(await this.#isOverdue())) return;
      this.#isUsable = false;
      if (isStuck) reject(new Error("The sandbox thread did not answer"));
      else resolve({ problem: OUT_OF_TIME, cpuMs: TIME_LIMIT_MS, logs });
    }, WATCH_EVERY_MS);
    try {
      this.#worker.postMessage(task);
      return await promise;
    } finally {
      clearInterval(watch);
      this.#current = undefined;
      if (!this.#isUsable) await this.end();
    }
  }

  async end(): Promise<void> {
    this.#isUsable = false;
    await this.#worker.terminate();
  }

  async #isOverdue(): Promise<boolean> {
    if (this.#stopAt[0] === Number.POSITIVE_INFINITY) return false;
    const usage = await this.#worker.cpuUsage().catch(() => undefined);
    return usage !== undefined && cpuMs(usage) > (this.#stopAt[0] ?? 0) + GRACE_MS;
  }
}
