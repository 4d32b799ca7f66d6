import { type InfiniteData, useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { cache } from "./cache.ts";
import type { Page, Query } from "./client.ts";
import { useApi } from "./context.ts";
import { pollingWait } from "./polling.ts";

export interface Pages<Item> {
  items: Item[];
  error: Error | null;
  /** The list is shorter than was asked for, and the API has more to look through. */
  isSearching: boolean;
  /** The user stopped the search before the list was full. */
  isStopped: boolean;
  /** How far back the API has looked, if it has further to go. */
  searchedTo?: string;
  isLive: boolean;
  hasMore: boolean;
  more(): void;
  stop(): void;
  restart(): void;
}

export interface PagesOptions<Item> {
  /** The list's route, if it is not `/<name>`. */
  route?: string;
  size?: number;
  /** Milliseconds between reads while someone is looking. A function gets the number of reads so far. */
  every?: number | ((reads: number) => number);
  /** Whether to read on until there are `size` items. False for a summary, which must not search all of history. */
  fillsPage?: boolean;
  /** Reads the first page in its own way. It gets what it gave last time, unless a write has outdated that. */
  readFirst?(previous: Page<Item> | undefined, signal: AbortSignal): Promise<Page<Item>>;
}

/** A list, a page at a time. A search can give short or empty pages, so it reads on until it has `size` items. */
export function usePages<Item>(
  name: string,
  filters: Query,
  { route = `/${name}`, size = 50, every, fillsPage = true, readFirst }: PagesOptions<Item> = {},
): Pages<Item> {
  const api = useApi();
  const queryKey = [api.scope, "pages", route, filters, size];
  const identity = JSON.stringify(queryKey);
  const [asked, setAsked] = useState({ identity, count: size });
  // How many items to show. It is 0 after Stop, and starts again at `size` when the filters change.
  const wanted = asked.identity === identity ? asked.count : size;

  const { data, error, isPending, isFetching, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey,
    initialPageParam: undefined as string | undefined,
    queryFn({ pageParam: cursor, signal }) {
      if (cursor || !readFirst) return api.page<Item>(route, name, { ...filters, cursor, limit: String(size) }, signal);
      const state = cache.getQueryState<InfiniteData<Page<Item>>>(queryKey);
      return readFirst(state?.isInvalidated ? undefined : state?.data?.pages[0], signal);
    },
    getNextPageParam: (page) => page.next,
    // A refresh reads every loaded page again, so only the first is kept live.
    refetchInterval: (query) =>
      (query.state.data?.pages.length === 1 || query.state.error !== null) &&
      pollingWait(
        query,
        typeof every === "function" ? every(query.state.dataUpdateCount) : every,
        query.state.data?.pages[0]?.items,
      ),
    refetchOnWindowFocus: ({ state }) => state.data?.pages.length === 1,
    gcTime: 0,
  });

  const items = data?.pages.flatMap((page) => page.items) ?? [];
  const isShort = fillsPage && hasNextPage && items.length < wanted && !error;
  const pagesRead = data?.pages.length ?? 0;
  useEffect(() => {
    if (pagesRead > 0 && isShort && !isFetching) void fetchNextPage();
  }, [pagesRead, isShort, isFetching, fetchNextPage]);

  return {
    items,
    error,
    isSearching: isPending || isShort,
    isStopped: wanted === 0 && hasNextPage,
    searchedTo: data?.pages.at(-1)?.searchedTo,
    isLive: pagesRead <= 1 && !error,
    hasMore: hasNextPage,
    more: () => setAsked({ identity, count: items.length + size }),
    stop() {
      setAsked({ identity, count: 0 });
      void cache.cancelQueries({ queryKey });
    },
    restart() {
      setAsked({ identity, count: size });
      void cache.resetQueries({ queryKey });
    },
  };
}
