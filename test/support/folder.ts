import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Removed when the test ends, after whatever was started in it has been stopped. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hookrail-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
