import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { cache, recheckSession, SESSION_KEY } from "../api/cache.ts";
import { unscoped } from "../api/client.ts";
import { hasStatus } from "../api/errors.ts";
import type { Session } from "../api/types.ts";
import { toldApart } from "../text/names.ts";

export const SESSION_QUERY = queryOptions({
  queryKey: SESSION_KEY,
  async queryFn(): Promise<{ session: Session }> {
    const { session } = await unscoped.get("/session");
    const organisations = session.organisations.map((each) => ({ ...each, projects: toldApart(each.projects) }));
    return { session: { ...session, organisations: toldApart(organisations) } };
  },
});

/** Reads the session again at every click, and empties the cache of what is off screen when its rights change. */
export function useSession(): UseQueryResult<{ session: Session }> {
  const query = useQuery(SESSION_QUERY);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["click", "popstate"]) {
      addEventListener(type, recheckSession, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  const rights = query.data && (hasStatus(query.error, 401) ? "none" : rightsOf(query.data.session));
  useEffect(() => {
    // Screens that the new rights do not allow have been taken down by now, so what they read is inactive.
    if (rights) cache.removeQueries({ type: "inactive" });
  }, [rights]);
  return query;
}

function rightsOf({ user, organisations }: Session): string {
  const places = organisations.flatMap((organisation) => [organisation, ...organisation.projects]);
  return [user.id, ...places.map(({ id, role }) => `${id} ${role}`)].join();
}

/**
 * Loads a new page, which clears all that was cached for the old user or organisation. The promise never settles, so
 * the action that called this does not go on to refresh the old page.
 */
export function startOver(url: string): Promise<never> {
  location.assign(url);
  return new Promise(() => {});
}

export async function signOut(): Promise<void> {
  await unscoped.send("DELETE", "/session");
  return startOver("/login");
}

export async function switchOrganisation(id: string): Promise<void> {
  await unscoped.send("PATCH", "/session", { organisation_id: id });
  return startOver("/");
}
