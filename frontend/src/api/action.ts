import { useRef, useState } from "react";
import { cache } from "./cache.ts";
import { hasStatus, isTransient } from "./errors.ts";
import { forgetWrites } from "./writes.ts";

export interface Action {
  /** Does nothing while the action is running. */
  start(): void;
  /** Unlike `isPending`, it is true from the very click, before React has drawn again. */
  isRunning(): boolean;
  isPending: boolean;
  error?: Error;
}

/** Ends an action quietly: the person was asked, and said no. */
export class Declined extends Error {}

/** A quick success stays busy for this long, so that the second half of a double press finds it still running. */
const MIN_BUSY_MS = 300;

/** One or more writes. Afterwards everything on screen is read again, so no screen has to know what they affect. */
export function useAction(run: () => Promise<unknown>, onFailure?: (error: Error) => void): Action {
  const running = useRef(false);
  const [state, setState] = useState<Pick<Action, "isPending" | "error">>({ isPending: false });

  async function start(): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ isPending: true });
    const error = await failureOf(run);
    running.current = false;
    setState({ isPending: false, error });
    if (error) onFailure?.(error);
  }
  return { ...state, start, isRunning: () => running.current };
}

async function failureOf(run: () => Promise<unknown>): Promise<Error | undefined> {
  const busy = new Promise((resolve) => setTimeout(resolve, MIN_BUSY_MS));
  try {
    await run();
    forgetWrites({ succeeded: true });
    void cache.invalidateQueries();
    await busy;
  } catch (error) {
    if (!isTransient(error)) forgetWrites({ succeeded: false });
    if (error instanceof Declined) return;
    // Unless the input was at fault, the write may have happened, or the page is out of date.
    if (!hasStatus(error, 422)) void cache.invalidateQueries();
    return error as Error;
  }
}
