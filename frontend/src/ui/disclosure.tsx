import { type ReactNode, useState } from "react";
import { ChevronRight } from "./icons.ts";

/** A row that opens. What it holds is drawn only while it is open, because bodies can be large. */
export function Disclosure({
  summary,
  startsOpen = false,
  children,
}: {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      open={isOpen}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary className="flex list-none items-start gap-2 px-4 py-2.5 -outline-offset-2 hover:bg-page">
        <ChevronRight className={`mt-0.5 text-muted ${isOpen ? "rotate-90" : ""}`} />
        <span className="flex min-w-0 grow flex-wrap items-center gap-x-2 gap-y-1">{summary}</span>
      </summary>
      {isOpen && <div className="space-y-3 px-4 pt-1 pb-4 sm:pl-10">{children}</div>}
    </details>
  );
}
