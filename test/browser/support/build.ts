import { ensureAppBuilt } from "../../../frontend/build.ts";

export async function setup() {
  await ensureAppBuilt();
}
