import type { ReactNode } from "react";
import logo from "../logo.svg";
import { useTitle } from "./page.tsx";

export function Logo(): ReactNode {
  return (
    <span className="flex shrink-0 items-center gap-2 font-semibold text-[0.9375rem] tracking-tight">
      <img src={logo} alt="" className="size-6" />
      Hookrail
    </span>
  );
}

/** A centred card with no navigation, for signing in, invitations and errors. */
export function StandalonePage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <main className="mx-auto flex max-w-md flex-col items-center gap-6 px-4 pt-[16dvh]">
      <Logo />
      <div className="panel wrap-anywhere flex w-full flex-col gap-4 p-6">
        <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
        {children}
      </div>
    </main>
  );
}
