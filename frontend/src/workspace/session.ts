import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { SESSION_KEY } from "../api/cache.ts";
import { unscoped } from "../api/client.ts";
import type { Session } from "../api/types.ts";

export function useSession(): UseQueryResult<{ session: Session }> {
  return useQuery({ queryKey: SESSION_KEY, queryFn: () => unscoped.get<{ session: Session }>("/session") });
}

// Each of these loads the page afresh, so that nothing read under the old identity stays in memory.

export async function signOut(): Promise<void> {
  await unscoped.send("DELETE", "/session");
  location.assign("/login");
}

export async function switchOrganisation(id: string): Promise<void> {
  await unscoped.send("PATCH", "/session", { organisation_id: id });
  location.assign("/");
}
