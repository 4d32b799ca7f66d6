/**
 * Release 0.1.0 kept neither a watchlist nor records of tenants. The first API call that needs one of them fills it in
 * by going through the project's connections, and stores how far it got, so that this happens only once.
 */
import { SECOND } from "../platform/clock.ts";
import type { Item } from "../platform/item.ts";
import type { Project } from "../project.ts";
import type { Connection } from "./connection.ts";

interface Backfill extends Item {
  cursor?: string;
  done?: true;
}

/** Leaves an API call time to answer. The next call goes on from there. */
const TIME_BUDGET = 10 * SECOND;

/** Calls `fillIn` with each page of connections, which can happen twice. False if some are left for a later call. */
export async function backfillConnections(
  project: Project,
  name: "watchlist" | "tenant-backfill",
  fillIn: (connections: Connection[]) => Promise<unknown>,
): Promise<boolean> {
  const key = project.key(name);
  const deadline = project.now() + TIME_BUDGET;
  let { cursor, done } = (await project.table.get<Backfill>(key)) ?? {};
  if (done) return true;
  do {
    const page = await project.connections.page(cursor, 200);
    await fillIn(page.items);
    cursor = page.next;
  } while (cursor !== undefined && project.now() < deadline);
  // A slower call that ends later must not make a finished backfill start again.
  const state = { ...key, kind: "backfill", cursor, done: cursor === undefined || undefined };
  await project.table.putIf<Backfill>(state, "attribute_not_exists(#done)");
  return cursor === undefined;
}
