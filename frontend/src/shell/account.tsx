import { type ReactNode, useState } from "react";
import { ActionButton } from "../ui/action-button.tsx";
import { Button } from "../ui/button.tsx";
import { LogOut, Monitor, Moon, Sun } from "../ui/icons.ts";
import { signOut } from "../workspace/session.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { savedTheme, setTheme } from "./theme.ts";

const THEMES = {
  system: { Icon: Monitor, next: "light" },
  light: { Icon: Sun, next: "dark" },
  dark: { Icon: Moon, next: "system" },
} as const;

export function Account(): ReactNode {
  const { session, organisation, project, isAdmin } = useWorkspace();
  const [theme, showTheme] = useState(savedTheme);
  const { Icon, next } = THEMES[theme];
  const themeLabel = `Theme: ${theme}. Switch to ${next}`;

  function cycleTheme(): void {
    setTheme(next);
    showTheme(next);
  }

  return (
    <div className="flex items-center border-t pt-3 pl-2">
      <div className="min-w-0 grow">
        <p className="wrap-anywhere font-medium">{session.user.name}</p>
        <p className="text-muted text-xs capitalize">{(!isAdmin && project?.role) || organisation.role}</p>
      </div>
      <Button kind="quiet" aria-label={themeLabel} title={themeLabel} onClick={cycleTheme}>
        <Icon />
      </Button>
      <ActionButton kind="quiet" aria-label="Sign out" title="Sign out" run={signOut}>
        <LogOut />
      </ActionButton>
    </div>
  );
}
