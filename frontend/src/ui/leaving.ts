/** Whether a form may be left: never during its write, and only after a question if it holds typing. */
import { useEffect, useEffectEvent } from "react";
import type { Action } from "../api/action.ts";
import { isWriting } from "../api/writes.ts";
import { history } from "../history.ts";
import { ask } from "./question.tsx";

export async function mayDiscard(isDirty: boolean | undefined): Promise<boolean> {
  return (
    !isDirty ||
    ask({ question: "Discard your changes?", consequence: "What you typed has not been saved.", confirm: "Discard" })
  );
}

/** Covers links, the browser's Back, a reload and closing the tab. */
export function useLeaveGuard(action: Action, isDirty = false): void {
  // A running action blocks navigation only during a write, so that it can itself navigate once it has saved.
  const blocks = useEffectEvent(async () => (action.isRunning() ? isWriting() : !(await mayDiscard(isDirty))));
  const blocksUnload = useEffectEvent(() => (action.isRunning() ? isWriting() : isDirty));
  useEffect(() => history.block({ blockerFn: () => blocks(), enableBeforeUnload: () => blocksUnload() }), []);
}
