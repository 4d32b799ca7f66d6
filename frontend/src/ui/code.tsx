import type { ReactNode } from "react";

interface CodeProps {
  label: string;
  isTall?: boolean;
  /** Scrolls sideways instead of wrapping, so that indentation stays readable. */
  keepsLines?: boolean;
  children: ReactNode;
}

/** Text from anywhere, shown as text. It scrolls, so the keyboard must be able to reach it. */
export function Code({ label, isTall, keepsLines, children }: CodeProps): ReactNode {
  return (
    <figure
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WCAG 2.1.1 asks this of a scrolling box
      tabIndex={0}
      aria-label={label}
      className={`overflow-auto rounded-md border bg-page p-3 ${isTall ? "max-h-[32rem]" : "max-h-96"}`}
    >
      <pre className={`font-mono text-xs leading-5 ${keepsLines ? "w-max" : "whitespace-pre-wrap break-all"}`}>
        {children}
      </pre>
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
