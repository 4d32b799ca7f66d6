import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { LongestFirst } from "./test/support/longest-first.ts";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/{browser,package}/**"],
    globalSetup: "test/support/run-folder.ts",
    sequence: { sequencer: LongestFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Two for each core of a small machine, since tests spend half of their time waiting.
    maxWorkers: 4,
    // A worker loads and compiles the gateway once, for all of the files that it runs.
    isolate: false,
    fsModuleCache: true,
    execArgv: [
      // The local host sets this as it starts, which is too late in a worker that has already run other tests.
      "--no-enable-enumerated-keyed-access-bytecode",
    ],
    expect: { poll: { timeout: 60_000, interval: 50 } },
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
      // Halves the start of each process and sandbox thread, which would otherwise strip the same types again.
      NODE_COMPILE_CACHE: join(import.meta.dirname, "node_modules/.cache/node"),
    },
  },
});
