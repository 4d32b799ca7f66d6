import { SECOND } from "../runtime/clock.ts";
import { bestEffort, type Runtime } from "../runtime/runtime.ts";

/** Short, so that work cut off by a crash resumes soon. Work that takes longer keeps renewing it. */
export const LEASE = 12 * SECOND;

export async function whileRenewing<T>(
  runtime: Runtime,
  renew: () => Promise<unknown>,
  work: () => Promise<T>,
): Promise<T> {
  let renewal: Promise<void> | undefined;
  const timer = setInterval(() => {
    renewal = bestEffort(runtime, renew());
  }, LEASE / 3);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await renewal;
  }
}
