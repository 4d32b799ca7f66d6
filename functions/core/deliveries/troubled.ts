/** Finds the connections that are paused or failing, through the project's watchlist. */
import type { Connection } from "../config/connection.ts";
import { backfillConnections } from "../config/connection-backfill-store.ts";
import { bestEffort } from "../platform/runtime.ts";
import type { Page } from "../platform/table.ts";
import type { Project } from "../project.ts";
import type { Health } from "./health-store.ts";

export function isFailing({ status, paused }: Connection, health: Health | undefined): boolean {
  return paused ? paused.reason !== "manual" : status === "active" && health?.unhealthySince !== undefined;
}

/** Those that are paused, or marked as unhealthy whatever their status. Oldest first. */
export async function troubledConnections(
  project: Project,
  after: string | undefined,
  limit: number,
): Promise<Page<Connection>> {
  if (after === undefined) await backfill(project);
  const page = await project.watchlist.page(after, limit);
  const checked = page.items.map(async (watched) => {
    const connection = await project.connections.get(watched.sk);
    if (connection && (await isTroubled(project, connection))) return [connection];
    await bestEffort(project.runtime, project.watchlist.drop(watched));
    return [];
  });
  return { items: (await Promise.all(checked)).flat(), next: page.next };
}

async function isTroubled(project: Project, { id, status }: Connection): Promise<boolean> {
  return status === "paused" || (await project.health.get(id))?.unhealthySince !== undefined;
}

/** The first release kept no watchlist, so each project's connections are looked through once. */
async function backfill(project: Project): Promise<void> {
  await backfillConnections(project, "watchlist", (connections) =>
    Promise.all(connections.map(async (each) => (await isTroubled(project, each)) && project.watchlist.add(each.id))),
  );
}
