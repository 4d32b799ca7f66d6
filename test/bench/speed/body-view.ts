/** Whether reading every value of a list grows in step with the body, in CPU time and in memory, for each format. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

const PROGRAM = join(import.meta.dirname, "../programs/read-body.ts");
const FORMATS = ["JSON", "JSON lines", "form", "multipart", "XML"];
const [SMALL, LARGE] = [400_000, 4 * 1024 * 1024];

export async function measureBodyView({ rounds }) {
  async function read(format: string, size: number, values: string) {
    // A small young generation is collected often, so that garbage does not pass for memory in use.
    const args = ["--expose-gc", "--max-semi-space-size=1", PROGRAM, format, String(size), values, String(rounds)];
    return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  }

  const body_view = {};
  for (const format of FORMATS) {
    const small = await read(format, SMALL, "text");
    const large = await read(format, LARGE, "text");
    body_view[format] = { small, large, numbers: await read(format, LARGE, "numbers") };
  }
  return { body_view };
}
