import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useApi } from "./context.ts";
import { pollingWait } from "./polling.ts";
import { type ItemOf, path, type QueryOf, type ReplyOf, type Route } from "./routes.ts";
import type { Connection, Destination, Provider, Source } from "./types.ts";

export interface ReadOptions<Data> {
  /** Milliseconds between reads while someone is looking. */
  every?: number | ((data: Data | undefined) => number | false);
  enabled?: boolean;
  /** Milliseconds for which another screen may reuse the reply. A `static` one is not read again even after a write. */
  freshFor?: number | "static";
  /** Milliseconds for which the reply stays in the cache once no screen shows it. */
  keptFor?: number;
  /** While another query is being read, the last reply stays on screen. */
  keepsPrevious?: boolean;
}

/** A cached read. The organisation, project and role are added to `key`, so one's data never shows in another. */
export function useScoped<Data>(
  key: unknown[],
  read: (signal: AbortSignal) => Promise<Data>,
  { every, enabled, freshFor, keptFor = 300_000, keepsPrevious }: ReadOptions<Data>,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: [useApi().scope, ...key],
    queryFn: ({ signal }) => read(signal),
    enabled,
    staleTime: freshFor,
    gcTime: keptFor,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    refetchInterval: (query) => pollingWait(query, typeof every === "function" ? every(query.state.data) : every),
  });
}

export function useRead<R extends Route>(
  route: R,
  options: NoInfer<ReadOptions<ReplyOf<"GET", R>> & { query?: QueryOf<R> }> = {},
): UseQueryResult<ReplyOf<"GET", R>> {
  const api = useApi();
  return useScoped([route, options.query], (signal) => api.get(route, options.query, signal), options);
}

/** A whole list, whose pages hold their items under the last word of `route`. */
export function useList<R extends Route>(
  route: R,
  options: NoInfer<ReadOptions<ItemOf<R>[]> & { query?: QueryOf<R> }> = {},
): UseQueryResult<ItemOf<R>[]> {
  const api = useApi();
  const name = route.slice(route.lastIndexOf("/") + 1);
  const query = options.query ?? { limit: "100" };
  return useScoped(["all", route, query], (signal) => api.all<ItemOf<R>>(route, name, query, signal), options);
}

export function useProviders(): UseQueryResult<Provider[]> {
  return useList("/providers", { freshFor: "static" });
}

export function useSource(id: string): UseQueryResult<{ source: Source }> {
  return useRead(path("/sources/{id}", id));
}

export function useDestination(id: string): UseQueryResult<{ destination: Destination }> {
  return useRead(path("/destinations/{id}", id), { every: 30_000 });
}

export function useConnection(id: string): UseQueryResult<{ connection: Connection }> {
  return useRead(path("/connections/{id}", id), { every: 10_000 });
}
