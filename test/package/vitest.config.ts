import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 300_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
      CDK_DISABLE_VERSION_CHECK: "true",
      // `npm run` passes our .npmrc on as variables, and a user's project has none of it.
      npm_config_legacy_peer_deps: "",
    },
    projects: [
      ...["tarball", "git"].map((origin) => ({
        extends: true,
        test: { name: origin, include: ["test/package/package.test.ts"], provide: { origin } },
      })),
      { extends: true, test: { name: "clone", include: ["test/package/clone.test.ts"] } },
    ],
  },
});
