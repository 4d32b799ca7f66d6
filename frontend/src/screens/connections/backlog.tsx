import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Api } from "../../api/client.ts";
import { type ReadOptions, useScoped } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Backlog } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { useWorkspace } from "../../workspace/workspace.ts";

export async function readBacklog(api: Api, connectionId: string, signal?: AbortSignal): Promise<Backlog> {
  return (await api.get(path("/connections/{id}/backlog", connectionId), {}, signal)).backlog;
}

export function backlogText(backlog: Backlog): string {
  return `${backlog.truncated ? "at least " : ""}${count(backlog.count, "unfinished delivery", "unfinished deliveries")}`;
}

export function useBacklog(id: string, options?: ReadOptions<Backlog>): UseQueryResult<Backlog> {
  const { api } = useWorkspace();
  return useScoped(["backlog", id], (signal) => readBacklog(api, id, signal), { ...options, keptFor: 0 });
}

/** Counts the connection's unfinished deliveries, in a dialog that asks before it cancels them. */
export function BacklogNow({ connectionId }: { connectionId: string }): ReactNode {
  const { data, error } = useBacklog(connectionId);
  const unknown = error ? "Its unfinished deliveries could not be counted." : "Counting its unfinished deliveries…";
  return (
    <p role="status" className="mt-2 font-medium text-ink">
      {data ? `It has ${backlogText(data)} now.` : unknown}
    </p>
  );
}
