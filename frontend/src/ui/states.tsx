import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { ApiContext } from "../api/context.ts";
import { hasStatus, isTransient } from "../api/errors.ts";
import { Button } from "./button.tsx";
import { LoaderCircle, type LucideIcon } from "./icons.ts";
import { Notice } from "./notice.tsx";

export function Loading({ text = "Loading…" }: { text?: string }): ReactNode {
  return (
    <p role="status" aria-busy className="flex items-center justify-center gap-2 py-10 text-muted">
      <LoaderCircle className="animate-spin" />
      {text}
    </p>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): unknown }): ReactNode {
  const isGone = hasStatus(error, 404);
  const isInPortal = use(ApiContext)?.scope.token !== undefined;
  return (
    <Notice
      tone={isGone ? "neutral" : "bad"}
      role="alert"
      title={error.message}
      action={isTransient(error) && <Button onClick={() => retry()}>Try again</Button>}
    >
      {isGone &&
        (isInPortal
          ? "It may have been deleted, or be too old to be kept."
          : "It may have been deleted, be past the retention window, or belong to another project.")}
    </Notice>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="flex flex-col items-center rounded-lg border border-edge border-dashed px-6 py-10 text-center">
      <span className="mb-3 rounded-lg bg-accent-soft p-2.5 text-accent">
        <Icon className="size-5" />
      </span>
      <p className="font-semibold">{title}</p>
      {children && <p className="mt-1 max-w-md text-muted">{children}</p>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/**
 * For parts of a page that are shown with `query`'s data but do not need it. They are mounted at once and hidden until
 * it comes, so that their own calls run beside its call and not after it.
 */
export function Preloaded({ query, children }: { query: UseQueryResult; children: ReactNode }): ReactNode {
  const isWaiting = query.data === undefined;
  if (isWaiting && query.error) return null;
  return (
    <div hidden={isWaiting} className="space-y-5">
      {children}
    </div>
  );
}

/** A refresh that fails keeps what was read before, and any form built on it, under a notice. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error, refetch } = query;
  return (
    <>
      {error && <Failure error={error} retry={refetch} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
