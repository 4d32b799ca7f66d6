import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function scratchFolder() {
  return mkdtempDisposable(join(tmpdir(), "hookrail-bench-"));
}
