import type { ErrorComponentProps } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Button, buttonStyle } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { StandalonePage } from "../ui/standalone-page.tsx";

export function NotFound(): ReactNode {
  return (
    <StandalonePage title="There is no such page">
      <a href="/" className={buttonStyle("primary")}>
        Go to the dashboard
      </a>
    </StandalonePage>
  );
}

/** Shown in place of a screen that has thrown an error. */
export function Crash({ error }: ErrorComponentProps): ReactNode {
  return (
    <div className="mx-auto max-w-xl p-6">
      <Notice
        tone="bad"
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {String(error)}
      </Notice>
    </div>
  );
}
