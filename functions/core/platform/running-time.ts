/**
 * Time as this process lived it. When a suspended process wakes (a laptop's sleep, SIGSTOP, a paused container),
 * Node fires every overdue timer before it reads any socket, so a plain timeout would blame a server whose reply
 * came long ago. A heartbeat notices such gaps here, and they are left out of the count.
 */
import { addAbortListener } from "node:events";

const HEARTBEAT = 100;

/** The most that the time between two heartbeats counts for. A busy event loop stays below it. */
const LONGEST_GAP = 250;

let isBeating = false;
let total = 0;
let readAt = 0;

/** Like `performance.now()`, but it stands still while the process does. Only differences mean anything. */
export function runningTime(): number {
  if (!isBeating) setInterval(runningTime, HEARTBEAT).unref();
  isBeating = true;
  const now = performance.now();
  total += Math.min(now - readAt, LONGEST_GAP);
  readAt = now;
  return total;
}

/** Like `setTimeout`, in running time. Disposing of the result cancels it. It does not keep the process alive. */
export function afterRunningFor(ms: number, callback: () => void): Disposable {
  const end = runningTime() + ms;
  let timer: Disposable = setTimeout(check, ms).unref();
  function check(): void {
    const left = end - runningTime();
    // An immediate runs after sockets are read, so a reply that is already waiting comes first.
    timer = left > 0 ? setTimeout(check, left).unref() : setImmediate(callback);
  }
  return { [Symbol.dispose]: () => timer[Symbol.dispose]() };
}

/** Like `AbortSignal.timeout`, in running time. */
export function deadlineIn(ms: number): AbortSignal {
  return startDeadline(ms).signal;
}

/** Its signal aborts after `ms` of running time, or when `sooner` does. Disposing of it frees its timer. */
export function startDeadline(ms: number, sooner?: AbortSignal): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const timer = afterRunningFor(ms, () =>
    controller.abort(new DOMException("The deadline has passed", "TimeoutError")),
  );
  const listener = sooner && addAbortListener(sooner, () => controller.abort(sooner.reason));
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      timer[Symbol.dispose]();
      listener?.[Symbol.dispose]();
    },
  };
}

/** Gives `late` if the deadline comes first. The work goes on, since others may be waiting for it too. */
export async function waitUntil<T, Late>(deadline: AbortSignal, work: Promise<T>, late: Late): Promise<T | Late> {
  const passed = Promise.withResolvers<Late>();
  using _listener = addAbortListener(deadline, () => passed.resolve(late));
  return await Promise.race([work, passed.promise]);
}
