import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge.tsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "./icons.ts";

const ICONS = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone: Tone;
  title: ReactNode;
  role?: "alert" | "status";
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, role, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={role}
      className={`flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border border-current/20 px-3.5 py-2.5 ${TONES[tone]}`}
    >
      <div className="flex min-w-0 grow basis-64 gap-2.5">
        <Icon className="mt-0.5" />
        <div className="wrap-anywhere min-w-0 grow">
          <p className="font-medium">{title}</p>
          {children && <div className="text-ink">{children}</div>}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 text-ink">{action}</div>}
    </div>
  );
}
