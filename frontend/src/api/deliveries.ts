/** What the admin app and the portal both need to follow one event's deliveries. */
import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useApi } from "./context.ts";
import { useScoped } from "./reads.ts";
import type { Path } from "./routes.ts";
import type { Delivery } from "./types.ts";

type Progress = Pick<Delivery, "status" | "attempts" | "next_attempt_at">;

export function isFinished({ status }: Pick<Delivery, "status">): boolean {
  return status === "succeeded" || status === "dead" || status === "cancelled";
}

/** The wait before an event is read again: short while it is about to change, and none once its deliveries are over. */
export function eventPollingWait(
  event: { status: string; size: number; received_at: string; deliveries: Progress[] } | undefined,
): number | false {
  if (!event) return false;
  const { status, size, received_at: receivedAt, deliveries } = event;
  // An event can be read a moment before its deliveries are stored.
  const isArriving = deliveries.length === 0 && (status === "pending" || isNear(receivedAt));
  // Each read brings the body again, so every megabyte of it adds two seconds.
  if (isArriving || deliveries.some(isImminent)) return 1500 + size / 500;
  return !deliveries.every(isFinished) && 10_000 + size / 500;
}

function isImminent({ status, next_attempt_at: next }: Progress): boolean {
  return status === "delivering" || (status === "pending" && (!next || isNear(next)));
}

function isNear(time: string): boolean {
  return Math.abs(Date.parse(time) - Date.now()) < 15_000;
}

/**
 * All of an event's attempts. They are read at the same time as the event, so `deliveries` is undefined at first.
 * They are read again only when the deliveries count more attempts than the list has.
 */
export function useAttempts<Attempt>(
  route: Path<"/events/{id}/attempts" | "/tenants/{id}/events/{event_id}/attempts">,
  deliveries: Progress[] = [],
): UseQueryResult<Attempt[]> {
  const api = useApi();
  const read = (signal: AbortSignal): Promise<Attempt[]> => api.all(route, "attempts", {}, signal);
  const query = useScoped([route], read, { freshFor: Number.POSITIVE_INFINITY });
  const { data, isFetching, refetch } = query;

  const isBehind = data !== undefined && data.length < deliveries.reduce((sum, { attempts }) => sum + attempts, 0);
  const progress = route + deliveries.map(({ status, attempts }) => status + attempts).join();
  const readAt = useRef("");
  useEffect(() => {
    // Once for each change, so that an attempt which cannot be listed does not cause endless reads.
    if (!isBehind || isFetching || readAt.current === progress) return;
    readAt.current = progress;
    void refetch();
  }, [isBehind, isFetching, progress, refetch]);
  return query;
}
