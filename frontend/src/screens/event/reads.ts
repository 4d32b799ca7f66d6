import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { path } from "../../api/client.ts";
import { useList, useRead } from "../../api/reads.ts";
import type { Attempt, Delivery, EventDetail } from "../../api/types.ts";

/** Each read carries the body, so it is frequent only while something is about to change. */
export function useEvent(id: string): UseQueryResult<{ event: EventDetail }> {
  return useRead<{ event: EventDetail }>(path`/events/${id}`, {
    every(reply) {
      if (!reply) return false;
      const { status, deliveries } = reply.event;
      if (deliveries.some(isImminent) || (status === "pending" && deliveries.length === 0)) return 1500;
      return deliveries.some((each) => !["succeeded", "dead", "cancelled"].includes(each.status)) && 10_000;
    },
  });
}

function isImminent({ status, next_attempt_at: next }: Delivery): boolean {
  const distance = next ? Math.abs(Date.parse(next) - Date.now()) : 0;
  return status === "delivering" || (status === "pending" && distance < 15_000);
}

/** Read again whenever a delivery moves on. */
export function useAttempts(event: EventDetail): UseQueryResult<Attempt[]> {
  const attempts = useList<Attempt>(path`/events/${event.id}/attempts`, { query: {} });
  const { refetch, isFetching } = attempts;
  const progress = event.deliveries.map(({ status, attempts }) => status + attempts).join();
  const seen = useRef(progress);
  useEffect(() => {
    // A read that is under way may be from before the change, so it is let finish first.
    if (seen.current === progress || isFetching) return;
    seen.current = progress;
    void refetch();
  }, [progress, isFetching, refetch]);
  return attempts;
}
