/** What a single event shows beyond its row in a list: its deliveries, the connections that it skipped, and its body. */
import { pMapIterable } from "p-map";
import type { z } from "zod";
import type { ShownEvent } from "../../core/history/shown.ts";
import { ifMissing } from "../../core/platform/bucket.ts";
import { reportFault } from "../../core/platform/runtime.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { MAX_REPLY_SIZE, replySize } from "../http/paging.ts";
import { bodyFor, presentBody, presentDeliveries } from "./presenter.ts";
import type * as Schema from "./schema.ts";

type Details = z.output<typeof Schema.EventDetails>;
type Listed = z.output<typeof Schema.ListedEvent>;

/** About what one delivery takes in a reply. */
const DELIVERY_BYTES = 400;

/** A small body that is compressed can inflate to 16 MiB when it is masked for a viewer. */
const AT_ONCE = { concurrency: 20 };

/** `beside` is the rest of the event, which must fit in the same reply. */
export async function presentDetails(
  role: ProjectRole,
  project: Project,
  shown: ShownEvent,
  beside: object,
): Promise<Details> {
  const [body, skips, deliveries] = await Promise.all([
    bodyFor(role, project, shown.item),
    project.events.skips(shown.item),
    presentDeliveries(project, shown),
  ]);
  // A replay can reach a connection that was skipped at first.
  const reached = new Set(shown.deliveries.map(({ connectionId }) => connectionId));
  const skipped = skips
    .filter(({ connectionId }) => !reached.has(connectionId))
    .map(({ connectionId, reason }) => ({ connection_id: connectionId, reason }));
  return { deliveries, skipped, ...presentBody(body, [beside, deliveries, skipped]) };
}

/**
 * Adds `details` to as many of a page's events as the reply has room for. `listed` and `shown` are the same events. One
 * whose body cannot be read gets none either, so that it does not fail the whole page.
 */
export async function withDetails(
  role: ProjectRole,
  project: Project,
  shown: ShownEvent[],
  listed: Listed[],
): Promise<Listed[]> {
  const room = MAX_REPLY_SIZE - replySize(listed);
  // Judged first by stored sizes, so that no body is fetched in vain, and then exactly, because escapes add to it.
  const [mayFit, fits] = [budgetOf(room), budgetOf(room)];
  async function read(each: ShownEvent): Promise<Details | undefined> {
    if (!mayFit(each.item.size + DELIVERY_BYTES * each.deliveries.length)) return undefined;
    return presentDetails(role, project, each, {})
      .catch(ifMissing(undefined))
      .catch((error: unknown) => void reportFault(project.runtime, error));
  }
  const all = await Array.fromAsync(pMapIterable(shown, read, AT_ONCE), (details) => {
    const isWhole = (details?.body ?? details?.body_base64) !== undefined;
    return isWhole && fits(replySize({ details })) ? details : undefined;
  });
  return listed.map((event, index) => ({ ...event, details: all[index] }));
}

/** Gives a function that takes some bytes from the budget, or says that they are not there. */
function budgetOf(bytes: number): (wanted: number) => boolean {
  let left = bytes;
  return (wanted) => {
    if (wanted > left) return false;
    left -= wanted;
    return true;
  };
}
