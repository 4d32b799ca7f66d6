import type { ReactNode } from "react";

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="panel divide-y">{children}</dl>;
}

/** Without a value it shows `otherwise`, or is left out. */
export function Fact({
  label,
  otherwise,
  children,
}: {
  label: string;
  otherwise?: string;
  children: ReactNode;
}): ReactNode {
  if (!children && !otherwise) return null;
  return (
    <div className="grid items-baseline gap-x-4 px-4 py-2 sm:grid-cols-[9rem_minmax(0,1fr)]">
      <dt className="text-muted">{label}</dt>
      <dd className="wrap-anywhere min-w-0">{children || <span className="text-muted">{otherwise}</span>}</dd>
    </div>
  );
}
