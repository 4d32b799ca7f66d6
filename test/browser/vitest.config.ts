import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: join(import.meta.dirname, "../.."),
    include: ["test/browser/**/*.test.ts"],
    globalSetup: "test/browser/support/build.ts",
    testTimeout: 600_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  },
});
