import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "../workspace/workspace.ts";
import { isPassing } from "./cache.ts";
import { path, type Query } from "./client.ts";
import type { Connection, Destination, Provider, Source } from "./types.ts";

interface ReadOptions<Data> {
  query?: Query;
  /** Milliseconds between reads while the tab is visible. */
  every?: number | ((data: Data | undefined) => number | false);
  enabled?: boolean;
  /** Milliseconds for which another screen may reuse the reply without asking again. */
  freshFor?: number;
  /** While another query is being read, the last reply stays on screen. */
  keepsPrevious?: boolean;
}

export function useScoped<Data>(
  key: unknown[],
  read: (signal: AbortSignal) => Promise<Data>,
  { every, enabled, freshFor, keepsPrevious }: ReadOptions<Data>,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: [useWorkspace().api.scope, ...key],
    queryFn: ({ signal }) => read(signal),
    enabled,
    staleTime: freshFor,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    refetchInterval: ({ state }) => {
      if (state.error && !isPassing(state.error)) return false;
      return typeof every === "function" ? every(state.data) : every;
    },
  });
}

export function useRead<Reply>(route: string, options: ReadOptions<Reply> = {}): UseQueryResult<Reply> {
  const { api } = useWorkspace();
  return useScoped([route, options.query], (signal) => api.get<Reply>(route, options.query, signal), options);
}

/** A whole list, whose pages hold their items under the last word of `route`. */
export function useList<Item>(route: string, options: ReadOptions<Item[]> = {}): UseQueryResult<Item[]> {
  const { api } = useWorkspace();
  const name = route.slice(route.lastIndexOf("/") + 1);
  const query = options.query ?? { limit: "100" };
  return useScoped(["all", route, query], (signal) => api.all<Item>(route, name, query, signal), options);
}

/** A passive reader, such as a name in each row of a live list, makes do with a list that is a minute old. */
export function useSources({ isPassive = false } = {}): UseQueryResult<Source[]> {
  return useList<Source>("/sources", { freshFor: isPassive ? 60_000 : 0 });
}

export function useDestinations(): UseQueryResult<Destination[]> {
  return useList<Destination>("/destinations");
}

export function useConnections(filter: Query = {}, enabled = true): UseQueryResult<Connection[]> {
  const query = { ...filter, limit: "100" };
  return useList<Connection>("/connections", { query, enabled, every: 30_000 });
}

export function useProviders(): UseQueryResult<Provider[]> {
  return useList<Provider>("/providers", { freshFor: Number.POSITIVE_INFINITY });
}

export function useSource(id: string): UseQueryResult<{ source: Source }> {
  return useRead(path`/sources/${id}`);
}

export function useDestination(id: string): UseQueryResult<{ destination: Destination }> {
  return useRead(path`/destinations/${id}`);
}

export function useConnection(id: string): UseQueryResult<{ connection: Connection }> {
  return useRead(path`/connections/${id}`, { every: 10_000 });
}
