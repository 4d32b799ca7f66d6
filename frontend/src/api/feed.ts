import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useWorkspace } from "../workspace/workspace.ts";
import { cache, isPassing } from "./cache.ts";
import type { Query } from "./client.ts";

export interface Feed<Item> {
  items: Item[];
  error: Error | null;
  /** The list is shorter than was asked for, and the API has more to look through. */
  isSearching: boolean;
  isLive: boolean;
  hasMore: boolean;
  more(): void;
  restart(): void;
}

/**
 * A newest-first list that keeps itself current. A search can give short or empty pages, so it reads on until it has
 * `size` items. A glance at what is recent does not look that far: it could mean reading all of history.
 */
export function useFeed<Item>(name: string, filters: Query, size = 50, { looksFar = true } = {}): Feed<Item> {
  const { api } = useWorkspace();
  const queryKey = [api.scope, "feed", name, filters, size];
  const identity = JSON.stringify(queryKey);
  const [asked, setAsked] = useState({ identity, count: size });
  const wanted = asked.identity === identity ? asked.count : size;
  // A narrowed list may read thousands of records for each page.
  const interval = Object.values(filters).some(Boolean) ? 10_000 : 3000;

  const { data, error, isPending, isFetching, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey,
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor, signal }) =>
      api.page<Item>(`/${name}`, name, { ...filters, cursor, limit: String(size) }, signal),
    getNextPageParam: (page) => page.next,
    // A refresh reads every loaded page again, so only the first is kept live.
    refetchInterval: ({ state }) =>
      state.data?.pages.length === 1 || (state.error && isPassing(state.error)) ? interval : false,
    refetchOnWindowFocus: ({ state }) => state.data?.pages.length === 1,
    gcTime: 0,
  });

  const items = data?.pages.flatMap((page) => page.items) ?? [];
  const isShort = looksFar && hasNextPage && items.length < wanted && !error;
  const pagesRead = data?.pages.length ?? 0;
  useEffect(() => {
    if (pagesRead > 0 && isShort && !isFetching) void fetchNextPage();
  }, [pagesRead, isShort, isFetching, fetchNextPage]);

  return {
    items,
    error,
    isSearching: isPending || isShort,
    isLive: pagesRead <= 1 && !error,
    hasMore: hasNextPage,
    more: () => setAsked({ identity, count: items.length + size }),
    restart() {
      setAsked({ identity, count: size });
      void cache.resetQueries({ queryKey });
    },
  };
}
