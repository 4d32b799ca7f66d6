import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    env: { AWS_EC2_METADATA_DISABLED: "true", CDK_DISABLE_CLI_TELEMETRY: "true" },
    projects: [
      {
        extends: true,
        test: { name: "all", include: ["test/**/*.test.ts"], exclude: ["test/browser/**", "test/package/**"] },
      },
      // The journeys again, with AWS doing all that its documentation allows it to.
      {
        extends: true,
        test: {
          name: "bad habits",
          include: ["test/journeys/*.test.ts"],
          provide: { badHabits: true },
        },
      },
    ],
  },
});
