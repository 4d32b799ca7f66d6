import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import type { Tenant } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { ChevronLeft } from "../ui/icons.ts";
import { useCanEdit } from "./access.ts";
import { BRAND, go, hrefOf, type Place, usePlace } from "./link.ts";

const TABS: [label: string, to: Place["view"], ...within: Place["view"][]][] = [
  ["Endpoints", undefined, "endpoint", "new", "edit"],
  ["Events", "events", "event"],
  ["Event types", "types"],
];

/** The portal's header and tabs. Without an `account`, as for an expired link, it shows no tabs. */
export function Frame({ account, children }: { account?: Tenant; children: ReactNode }): ReactNode {
  const canEdit = useCanEdit();
  const [hasLogo, setHasLogo] = useState(Boolean(BRAND.logo));
  return (
    <div className="portal">
      <header className="border-b bg-surface">
        <div className="mx-auto max-w-5xl px-4 sm:px-6">
          <div className="flex h-14 items-center gap-2.5">
            {hasLogo && (
              <img src={BRAND.logo} alt="" className="h-7 max-w-32 object-contain" onError={() => setHasLogo(false)} />
            )}
            <p className="truncate font-semibold text-base tracking-tight">
              {BRAND.name} <span className={BRAND.name ? "font-normal text-muted" : ""}>Webhooks</span>
            </p>
            <p className="min-w-0 grow basis-0 truncate text-right text-muted">{account?.name}</p>
            {account && !canEdit && <Badge>Read-only</Badge>}
          </div>
          {account && <Tabs />}
        </div>
      </header>
      <main className="mx-auto max-w-5xl px-4 py-6 sm:px-6">{children}</main>
    </div>
  );
}

function Tabs(): ReactNode {
  const { view } = usePlace();
  return (
    <nav aria-label="Main" className="-mb-px flex gap-6">
      {TABS.map(([label, ...views]) => (
        <PlaceLink
          key={label}
          to={{ view: views[0] }}
          aria-current={views.includes(view) ? "page" : undefined}
          className="border-transparent border-b-2 pt-1 pb-2.5 font-medium text-muted hover:text-ink aria-[current=page]:border-accent aria-[current=page]:text-ink"
        >
          {label}
        </PlaceLink>
      ))}
    </nav>
  );
}

export function PlaceLink({ to, ...anchor }: ComponentProps<"a"> & { to: Place }): ReactNode {
  return (
    <a
      {...anchor}
      href={hrefOf(to)}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        go(to);
      }}
    />
  );
}

interface ScreenProps {
  title: string;
  badges?: ReactNode;
  about?: ReactNode;
  back?: [label: string, to: Place];
  actions?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, badges, about, back, actions, children }: ScreenProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    // A frame must not take the keyboard from the page around it.
    if (document.hasFocus()) heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div className="space-y-6">
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
        <div className="wrap-anywhere min-w-0 grow basis-72">
          {back && (
            <PlaceLink to={back[1]} className="mb-1.5 -ml-1 flex w-fit items-center text-muted hover:text-ink">
              <ChevronLeft />
              {back[0]}
            </PlaceLink>
          )}
          <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1
              ref={heading}
              tabIndex={-1}
              className={`font-semibold tracking-tight outline-none ${title.length > 28 ? "text-base sm:text-lg" : "text-xl"}`}
            >
              {title}
            </h1>
            {badges}
          </div>
          {about && <div className="mt-1 text-muted">{about}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
