import { Outlet, useLocation } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { Menu, X } from "../ui/icons.ts";
import { Logo } from "../ui/standalone-page.tsx";
import { useWorkspace } from "../workspace/workspace.ts";
import { Account } from "./account.tsx";
import { Jobs } from "./jobs.tsx";
import { Navigation } from "./navigation.tsx";
import { Switchers } from "./switchers.tsx";

export function Shell(): ReactNode {
  const { project, session } = useWorkspace();
  const { href } = useLocation();
  // On a phone the menu belongs to the address at which it was opened, so going anywhere closes it.
  const [openAt, setOpenAt] = useState<string>();
  if (openAt !== undefined && openAt !== href) setOpenAt(undefined);
  const isOpen = openAt === href;

  return (
    <div className="lg:grid lg:min-h-dvh lg:grid-cols-[14rem_minmax(0,1fr)]">
      <header className="border-b bg-surface lg:border-r lg:border-b-0">
        <div className="flex flex-col lg:sticky lg:top-0 lg:h-dvh">
          <button
            type="button"
            className="panel fixed -top-20 left-2 z-50 px-3 py-2 focus:top-2"
            onClick={() => document.querySelector("main")?.focus()}
          >
            Skip to content
          </button>
          <div className="flex min-h-14 shrink-0 items-center justify-between gap-3 px-4">
            <Logo />
            <p className="wrap-anywhere min-w-0 grow py-2 text-right font-medium text-xs lg:hidden">{project?.name}</p>
            <span className="lg:hidden">
              <Button
                kind="quiet"
                aria-label="Menu"
                aria-expanded={isOpen}
                onClick={() => setOpenAt(isOpen ? undefined : href)}
              >
                {isOpen ? <X /> : <Menu />}
              </Button>
            </span>
          </div>
          <div className={`${isOpen ? "flex" : "hidden"} grow flex-col gap-4 overflow-y-auto px-3 pt-1 pb-3 lg:flex`}>
            <Switchers />
            <Navigation />
            <Account />
          </div>
        </div>
      </header>
      <main
        key={[session.user.id, project?.id, project?.role].join()}
        tabIndex={-1}
        className="mx-auto w-full max-w-[88rem] px-4 py-6 outline-none lg:px-8"
      >
        {project && <Jobs />}
        <Outlet />
      </main>
    </div>
  );
}
