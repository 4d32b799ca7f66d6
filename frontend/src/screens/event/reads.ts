import type { UseQueryResult } from "@tanstack/react-query";
import { eventPollingWait, useAttempts } from "../../api/deliveries.ts";
import { useScoped } from "../../api/reads.ts";
import { below, path } from "../../api/routes.ts";
import type { Attempt, EventDetail } from "../../api/types.ts";
import { useWorkspace } from "../../workspace/workspace.ts";

export function useEvent(id: string): {
  query: UseQueryResult<{ event: EventDetail }>;
  attempts: UseQueryResult<Attempt[]>;
} {
  const { api } = useWorkspace();
  const route = path("/events/{id}", id);
  async function read(signal: AbortSignal): Promise<{ event: EventDetail }> {
    const { event } = await api.get(route, {}, signal);
    // Thousands of deliveries can leave no room for a large body.
    event.body_base64 ??=
      event.body === undefined ? (await api.download(below(route, "/body"), signal)).toBase64() : undefined;
    return { event };
  }
  const query = useScoped([route], read, { every: (reply) => eventPollingWait(reply?.event) });
  return { query, attempts: useAttempts(below(route, "/attempts"), query.data?.event.deliveries) };
}
