import type { UseQueryResult } from "@tanstack/react-query";
import { Link, type LinkProps } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import type { Query } from "../api/client.ts";
import { ChevronLeft } from "./icons.ts";
import { Failure, Loading, Preloaded } from "./states.tsx";

interface PageProps {
  title: string;
  badges?: ReactNode;
  about?: ReactNode;
  back?: [label: string, to: LinkProps["to"], search?: Query];
  actions?: ReactNode;
  isNarrow?: boolean;
  notice?: ReactNode;
  children: ReactNode;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title === "Hookrail" ? title : `${title} · Hookrail`;
  }, [title]);
}

export function Page({ title, badges, about, back, actions, isNarrow, notice, children }: PageProps): ReactNode {
  useTitle(title);
  return (
    <div className={`space-y-5 ${isNarrow ? "max-w-4xl" : ""}`}>
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
        <div className="wrap-anywhere min-w-0 grow basis-72">
          {back && (
            <Link
              {...({ to: back[1], search: back[2] } as LinkProps)}
              activeOptions={{ exact: true }}
              className="mb-1 -ml-1 flex w-fit items-center text-muted hover:text-ink"
            >
              <ChevronLeft />
              {back[0]}
            </Link>
          )}
          <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
            {badges}
          </div>
          {about && <div className="mt-0.5 text-muted">{about}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {notice}
      {children}
    </div>
  );
}

type Frame = Pick<PageProps, "title" | "back" | "isNarrow" | "notice">;

interface DetailProps<Data> extends Frame {
  query: UseQueryResult<Data>;
  /** Sections below the record that need only its id, and so are read at the same time as the record. */
  related?: ReactNode;
  children(data: Data, frame: Frame): ReactNode;
}

/** A page about one record. It shows `title` and a spinner until the record is read, and then what `children` draws. */
export function DetailPage<Data>({ query, related, children, ...frame }: DetailProps<Data>): ReactNode {
  const failure = query.error && <Failure error={query.error} retry={query.refetch} />;
  const { data } = query;
  return (
    <div className="space-y-5">
      {data === undefined ? (
        <Page {...frame}>{failure ?? <Loading />}</Page>
      ) : (
        children(data, { ...frame, notice: failure })
      )}
      {related && <Preloaded query={query}>{related}</Preloaded>}
    </div>
  );
}
