/**
 * Deletes a page of old events, with their deliveries, attempts and index entries.
 *
 * An event's age counts from its arrival or its release from quarantine, even if it was replayed since. One with an
 * unfinished delivery is kept whole, until the first pruning after that has ended. If metrics can still show an event's
 * day, its counts are frozen first (`core/metrics/store.ts`). `core/events/pruning-store.ts` says how a replay at the
 * same moment is kept safe.
 */
import pMap from "p-map";
import { isLoose } from "../../core/deliveries/delivery.ts";
import { commitPruning, pruningMark, unmarkPruning } from "../../core/events/pruning-store.ts";
import { isDone } from "../../core/history/erase.ts";
import { isEntry, type Row } from "../../core/history/log-store.ts";
import { Tallies } from "../../core/metrics/store.ts";
import { shownUntil } from "../../core/metrics/tally.ts";
import { HOUR, isoTime } from "../../core/platform/clock.ts";
import { timeOf } from "../../core/platform/ids.ts";
import type { Project } from "../../core/project.ts";
import { cutoff, type Phase } from "./phase.ts";

/** Well below a page, since what is read past the page's end is paid for twice. */
const READ_AHEAD = 200;

const AT_ONCE = { concurrency: 8 };

/** Covers a recount that began just before its day left the last window. */
const LAST_RECOUNT = HOUR;

export const pruneEvents: Phase = async (project, job, after) => {
  const { before } = job.task;
  const mark = await pruningMark(project);
  if (mark?.before !== before) return undefined;
  const { through = "" } = mark;

  const read = await readPage(project, before, after, through);
  const limit = await cutoff(project, job);
  // A page that a crash left half deleted is finished, whatever the window is now.
  const rows = read.filter(({ id }) => id <= through || timeOf(id) < limit);
  const last = rows.at(-1)?.id;
  if (last === undefined) {
    await unmarkPruning(project, before);
  } else if (await commitPruning(project, before, last)) {
    await project.log.remove(await freezeAndChoose(project, `${isoTime(job.createdAt)} ${after ?? ""}`, rows));
    // An old event that was never started on may have lost its slice's mark. With a new one it is adopted and
    // delivered, so that it does not stay for ever.
    const loose = rows.filter((row) => row.item && (row.isProvisional || row.deliveries.some(isLoose)));
    await pMap(loose, ({ id }) => project.slices.mark(id), AT_ONCE);
  }
  return last;
};

async function readPage(project: Project, before: number, after: string | undefined, atLeast: string): Promise<Row[]> {
  const rows: Row[] = [];
  let items = 0;
  for await (const row of project.log.rows({ to: before - 1, after }, READ_AHEAD)) {
    rows.push(row);
    items += 1 + row.deliveries.length;
    if (items >= project.runtime.pageSizes.pruneEvents && row.id >= atLeast) break;
  }
  return rows;
}

/** Gives the rows to delete: finished events, whose counts it first freezes, and leftovers that have no event. */
async function freezeAndChoose(project: Project, page: string, rows: Row[]): Promise<Row[]> {
  const tallies = new Tallies(project);
  const slices = Map.groupBy(rows.filter(isEntry), ({ id }) => project.slices.startOf(id));
  const events = await pMap(
    slices,
    async ([start, all]) => {
      const done = all.filter(isDone);
      if (project.now() > shownUntil(start) + LAST_RECOUNT) return done;
      const frozen = await tallies.freeze(start, page, done);
      return all.filter(({ id }) => frozen.has(id));
    },
    AT_ONCE,
  );
  const leftOver = rows.filter((row) => !row.item && !row.isUnreadable && isDone(row));
  return [...events.flat(), ...leftOver];
}
