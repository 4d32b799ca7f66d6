/** Reads under one tenant's routes. The admin app's page of a tenant uses them too. */
import type { UseQueryResult } from "@tanstack/react-query";
import { eventPollingWait, useAttempts } from "../api/deliveries.ts";
import { useList, useRead } from "../api/reads.ts";
import { below, tenantPath } from "../api/routes.ts";
import type { Endpoint, EventTypeList, TenantAttempt, TenantEventReply, TenantMetrics } from "../api/types.ts";

export type Application = EventTypeList["sources"][number];

/** A tenant has few endpoints, so this one list serves every screen that names one. */
export function useEndpoints(every?: number): UseQueryResult<Endpoint[]> {
  return useList(tenantPath("/endpoints"), { every, freshFor: 5000 });
}

export function useMetrics(window: string): UseQueryResult<{ metrics: TenantMetrics }> {
  return useRead(tenantPath("/metrics"), { query: { window }, every: 60_000, freshFor: 30_000, keepsPrevious: true });
}

/** The applications that send events, with the names of their types. Every page of the catalogue carries them all. */
export function useApplications(): UseQueryResult<{ sources: Application[] }> {
  return useRead(tenantPath("/event_types"), { query: { limit: "1" }, freshFor: 300_000 });
}

export interface EventReads {
  query: UseQueryResult<TenantEventReply>;
  attempts: UseQueryResult<TenantAttempt[]>;
}

export function useEvent(id: string): EventReads {
  const route = tenantPath("/events/{event_id}", id);
  const query = useRead(route, { every: (reply) => eventPollingWait(reply?.event) });
  return { query, attempts: useAttempts(below(route, "/attempts"), query.data?.event.deliveries) };
}
