/** Reads under one tenant's routes. The admin app's page of a tenant uses them too. */
import type { UseQueryResult } from "@tanstack/react-query";
import { useApi } from "../api/context.ts";
import { useList, useRead, useScoped } from "../api/reads.ts";
import { tenantPath } from "../api/routes.ts";
import type { Endpoint, EventTypeList, TenantDelivery, TenantEventReply, TenantMetrics } from "../api/types.ts";

export type Catalogue = Omit<EventTypeList, "next_cursor">;

/** A tenant has few endpoints, so this one list serves every screen that names one. */
export function useEndpoints(every?: number): UseQueryResult<Endpoint[]> {
  return useList(tenantPath("/endpoints"), { every, freshFor: 5000 });
}

export function useMetrics(window: string): UseQueryResult<{ metrics: TenantMetrics }> {
  return useRead(tenantPath("/metrics"), { query: { window }, every: 60_000, freshFor: 30_000, keepsPrevious: true });
}

export function useCatalogue(): UseQueryResult<Catalogue> {
  const api = useApi();
  async function read(signal: AbortSignal, cursor?: string): Promise<Catalogue> {
    const { event_types, sources, next_cursor } = await api.get(tenantPath("/event_types"), { cursor }, signal);
    const rest = next_cursor === null ? [] : (await read(signal, next_cursor)).event_types;
    return { sources, event_types: [...event_types, ...rest] };
  }
  return useScoped(["catalogue"], read, { freshFor: 300_000 });
}

/** Read quickly while an attempt is about to be made, slowly while one is far off, and not once all have ended. */
export function useEvent(id: string): UseQueryResult<TenantEventReply> {
  return useRead(tenantPath("/events/{event_id}", id), {
    every(reply) {
      const waiting = reply?.event.deliveries.filter(({ status }) => !FINISHED.includes(status)) ?? [];
      // Each read brings the body again.
      const isSmall = (reply?.event.size ?? 0) < 100_000;
      return waiting.length > 0 && (waiting.some(isImminent) && isSmall ? 2000 : 15_000);
    },
  });
}

const FINISHED = ["succeeded", "dead", "cancelled"];

function isImminent({ status, next_attempt_at: next }: TenantDelivery): boolean {
  return status !== "held" && (!next || Date.parse(next) < Date.now() + 15_000);
}
