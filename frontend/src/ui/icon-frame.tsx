import type { ReactNode } from "react";

export interface IconProps {
  className?: string;
}

/** What all icons share. An icon stands beside its meaning in words, so screen readers skip it. */
export function IconFrame({ className = "", children }: IconProps & { children: ReactNode }): ReactNode {
  return (
    <svg
      className={`lucide ${className}`}
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      strokeWidth={2}
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden="true"
    >
      {children}
    </svg>
  );
}
