/** Importing this builds the bundles and the app, which the construct reads. One worker does it, and the rest wait. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject, vi } from "vitest";
import { ensureAppBuilt } from "../../../frontend/build.ts";
import { bundleFunctions } from "../../../lib/aws/bundle.ts";

const claim = join(inject("runFolder"), "assets");
const ended = join(claim, "ended");

// Only the call that makes the folder gets a path back.
if (mkdirSync(claim, { recursive: true })) {
  await Promise.all([bundleFunctions(), ensureAppBuilt()]).finally(() => writeFileSync(ended, ""));
}
await vi.waitUntil(() => existsSync(ended), { timeout: 300_000 });
