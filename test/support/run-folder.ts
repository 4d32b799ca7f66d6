/** Vitest's global setup: makes a folder that all workers of one run share. Tests get it by `inject("runFolder")`. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

export function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), "hookrail-run-"));
  project.provide("runFolder", folder);
  return () => rmSync(folder, { recursive: true });
}
