import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { SESSION_KEY } from "../api/cache.ts";
import { unscoped } from "../api/client.ts";
import type { Session } from "../api/types.ts";

export function useSession(): UseQueryResult<{ session: Session }> {
  return useQuery({ queryKey: SESSION_KEY, queryFn: () => unscoped.get<{ session: Session }>("/session") });
}

/** Loads a page afresh, so that nothing of the old identity stays. It never settles, so this page reads no more. */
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
