import type { KeyboardEvent } from "react";

/**
 * Makes all the buttons of a `<figure>` one stop for Tab, among which two arrow keys, Home and End move. The stop is
 * moved in the DOM, because drawing thousands of buttons again at each key would lag.
 */
export function moveFocus(event: KeyboardEvent<HTMLButtonElement>, back: string, forward: string): void {
  const buttons = [...(event.currentTarget.closest("figure")?.querySelectorAll("button") ?? [])];
  const at = buttons.indexOf(event.currentTarget);
  const next = buttons[{ [forward]: at + 1, [back]: at - 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  for (const stop of buttons.filter(({ tabIndex }) => tabIndex === 0)) stop.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
