/**
 * A tenant's metrics. Nothing is stored for them, so they cost only when they are read. A quiet tenant's are counted
 * from its own events. A busy tenant's are taken from the project's tallies, which keep the rows of busy connections.
 */
import { replyTerm, tenantTerm } from "../events/terms.ts";
import { Tallies } from "../metrics/store.ts";
import { addTally, countEvent, emptyTally, type Tally, type WINDOWS } from "../metrics/tally.ts";
import { windowStart } from "../platform/clock.ts";
import { idFloor, timeOf } from "../platform/ids.ts";
import { everyItem, firstItems } from "../platform/paging.ts";
import { ownFilter, TenantEvents } from "./events.ts";
import type { TenantScope } from "./scope-store.ts";
import type { Tenant } from "./tenant-store.ts";

type Window = (typeof WINDOWS)[keyof typeof WINDOWS];

/** Entries of the index that one call counts. */
export const MOST_COUNTED = 100_000;

/** By the start of their hour or day, from `from` on. */
export async function* tenantTallies(
  access: { scope: TenantScope; tenant: Tenant },
  { bucket, length }: Window,
  from: number,
): AsyncGenerator<{ start: number; tally: Tally }> {
  const { project } = access.scope;
  const tallies = new Map<number, Tally>();
  function tallyAt(time: number): Tally {
    const start = windowStart(time, length);
    return tallies.get(start) ?? (tallies.set(start, emptyTally()).get(start) as Tally);
  }

  const [events, ids, replyIds] = await Promise.all([
    TenantEvents.of(access),
    idsSince(access, tenantTerm, from),
    idsSince(access, replyTerm, from),
  ]);
  const arrivals = [...ids.difference(replyIds)].map(timeOf);
  const limit = project.runtime.pageSizes.tenantRecount;
  let isShort = ids.size >= MOST_COUNTED;
  if (arrivals.length <= limit) {
    const { items, next } = await events.page({ from }, { limit });
    for (const shown of items) countEvent(tallyAt(shown.event.receivedAt), shown);
    isShort = next !== undefined;
  } else {
    for (const time of arrivals) tallyAt(time).events++;
    for await (const { start, tally } of new Tallies(project).between(bucket, from, project.now() + 1)) {
      for (const [id, { connection }] of events.endpoints) {
        const row = tally.connections[id];
        // A connection's row does not say whose events it counts, so one that has changed hands is left out.
        if (row && !connection.tenantChanges) {
          addTally(tallyAt(start), { ...emptyTally(), ...row, connections: { [id]: row } });
        } else {
          isShort ||= row !== undefined || tally.trimmed === true;
        }
      }
    }
  }
  if (isShort) tallyAt(from).trimmed = true;
  for (const [start, tally] of tallies) yield { start, tally };
}

/** The events that have this term of the tenant's, or the newest `MOST_COUNTED` of them. */
async function idsSince(
  { scope, tenant }: { scope: TenantScope; tenant: Tenant },
  termOf: typeof tenantTerm,
  time: number,
): Promise<Set<string>> {
  const { project } = scope;
  const range = { from: idFloor("evt", ownFilter(tenant, { from: time }).from), descending: true };
  const ids = everyItem((after) => project.index.page(termOf(project, tenant.id), { ...range, after }));
  return new Set(await firstItems(ids, MOST_COUNTED));
}
