import { QueryCache, QueryClient } from "@tanstack/react-query";
import { hasStatus, isTransient } from "./errors.ts";

export const SESSION_KEY = ["session"];

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      // To someone who has lost a project or an organisation, the API answers 404.
      if (queryKey !== SESSION_KEY && [401, 403, 404].some((status) => hasStatus(error, status))) recheckSession();
    },
  }),
  defaultOptions: {
    // Calls are made even when the browser is offline, because the gateway may run on this machine.
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && isTransient(error) },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

/** The session may have ended, or its role changed. Reading it again brings the screen in line. */
export function recheckSession(): void {
  void cache.invalidateQueries({ queryKey: SESSION_KEY });
}
