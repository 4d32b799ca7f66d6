import type { ReactNode } from "react";

export const TONES = {
  neutral: "bg-sunken text-muted",
  info: "bg-accent-soft text-accent",
  good: "bg-good-soft text-good",
  warn: "bg-warn-soft text-warn",
  bad: "bg-bad-soft text-bad",
};

export type Tone = keyof typeof TONES;

/** How one status is shown. */
export type Look = readonly [label: string, tone: Tone];

export function StatusBadge({ look: [label, tone] }: { look: Look }): ReactNode {
  return <Badge tone={tone}>{label}</Badge>;
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={`inline-block max-w-full shrink-0 truncate rounded px-1.5 align-middle font-medium font-sans text-xs leading-5 tracking-normal ring-1 ring-current/15 ring-inset ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}
