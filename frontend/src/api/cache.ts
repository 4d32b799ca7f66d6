import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError, hasStatus } from "./client.ts";

export const SESSION_KEY = ["session"];

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, query) => query.queryKey !== SESSION_KEY && recheckSession(error) }),
  mutationCache: new MutationCache({ onError: recheckSession }),
  defaultOptions: {
    // The gateway may be on this very machine, so being offline says nothing.
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
});

/** The session may have ended, or its role changed. Reading it again brings the screen in line. */
function recheckSession(error: Error): void {
  if (hasStatus(error, 401) || hasStatus(error, 403)) void cache.invalidateQueries({ queryKey: SESSION_KEY });
}

export function isPassing(error: Error): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);
}
