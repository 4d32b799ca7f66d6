import type { Runtime } from "../core/runtime/runtime.ts";

export async function expireListeners(_runtime: Runtime): Promise<void> {}
