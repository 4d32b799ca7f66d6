import type { ComponentProps, ReactNode } from "react";
import { LoaderCircle } from "./icons.ts";

const KINDS = {
  plain: "border border-edge bg-surface px-3 shadow-xs hover:bg-sunken",
  primary: "bg-brand px-3 text-on-brand shadow-xs hover:brightness-110",
  danger: "bg-danger px-3 text-white shadow-xs hover:brightness-110",
  quiet: "px-2 text-muted hover:bg-sunken hover:text-ink",
};

export interface ButtonProps extends Omit<ComponentProps<"button">, "className"> {
  kind?: keyof typeof KINDS;
  /** Set it, even to false, on every button that changes something. That turns on the guard against double clicks. */
  busy?: boolean;
}

/** Also for links that look like buttons. */
export function buttonStyle(kind: keyof typeof KINDS = "plain"): string {
  return `relative inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium font-sans text-sm disabled:opacity-50 ${KINDS[kind]}`;
}

/**
 * A busy button ignores clicks. It is not disabled, because it would then lose the keyboard's focus. A button with
 * `busy` set also ignores the second click of a double click: if Pause has just become Resume, it must not resume.
 */
export function Button({ kind, busy, children, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={buttonStyle(kind)}
      aria-disabled={busy || undefined}
      onClick={(event) => (busy || (busy === false && event.detail > 1) ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      <span className={`inline-flex items-center gap-1.5 ${busy ? "opacity-0" : ""}`}>{children}</span>
      {busy && <LoaderCircle className="absolute animate-spin" />}
    </button>
  );
}
