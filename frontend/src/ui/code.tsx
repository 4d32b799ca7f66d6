import type { ReactNode } from "react";

/** Text from anywhere, shown as text. It scrolls, so the keyboard must be able to reach it. */
export function Code({ label, isTall, children }: { label: string; isTall?: boolean; children: ReactNode }): ReactNode {
  return (
    <figure
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WCAG 2.1.1 asks this of a scrolling box
      tabIndex={0}
      aria-label={label}
      className={`overflow-auto rounded-md border bg-page p-3 ${isTall ? "max-h-[38rem]" : "max-h-72"}`}
    >
      <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">{children}</pre>
    </figure>
  );
}

export function Caption({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 space-y-1">
      <p className="font-medium text-muted text-xs">{title}</p>
      {children}
    </div>
  );
}
