/**
 * Metrics are never incremented, because a crash or a repeated queue message would skew a counter for good. They are
 * counted afresh from the log:
 *
 * 1. Whoever changes an event or a delivery marks the slice of time in which the event arrived (`work/slice-store.ts`).
 * 2. A scheduled task recounts each marked slice here, and then sums that slice's hour and that hour's day.
 * 3. The API reads at most 30 hours or days, and no event.
 *
 * A busy slice also keeps a tally for each partition of the log, so that a late retry has only its own partition
 * counted again. In a widened log, each partition is counted by a job of its own.
 *
 * The same reading finds what a crash has left undone: first attempts that no worker has started, and missing entries
 * of the index. Those events are given back as loose ends, and their slice stays marked until it has none.
 */
import pMap from "p-map";
import { isLoose } from "../deliveries/delivery.ts";
import type { Indexed } from "../events/index-store.ts";
import { GROUP_SIZE } from "../events/keys.ts";
import { isEntry, type Row } from "../history/log-store.ts";
import type { Project } from "../project.ts";
import { newJob } from "../work/job.ts";
import { isLeased } from "../work/lease.ts";
import type { Mark } from "../work/slice-store.ts";
import { type Counted, Tallies } from "./store.ts";
import { addTally, countEvent, emptyTally, shownUntil, type Tally } from "./tally.ts";

/** An event that nothing but its slice's mark leads back to, and that no worker holds. */
export interface LooseEnd {
  eventId: string;
  /** A later event has been started on, so this one's wake-up is probably not just waiting in the queue. */
  isOvertaken: boolean;
}

export interface Findings {
  looseEnds: LooseEnd[];
  /** Nothing in the slice depends on its mark. */
  isSettled: boolean;
}

export interface RecountTask {
  type: "recount";
  start: number;
  partition: number;
  /** Names the slice's marks, if no write under them can still be to come. */
  settles?: string;
}

/** A slice with more events than this is busy. */
const BUSY = 500;

/** `marks` are those of one slice. */
export async function recount(project: Project, marks: Mark[]): Promise<Findings> {
  const { start = 0 } = marks[0] ?? {};
  const all = await project.layout.partitions(start + project.slices.length);
  const marked = all.filter((each) => marks.some(({ partition = each }) => partition === each));
  // Once is enough, when admission can write no more. A mark on one partition comes from a later attempt.
  const checksIndex = marks.some((mark) => mark.partition === undefined && project.slices.isOver(mark));
  const count: Count = (partition, frozenIds) => countPartition(project, start, partition, checksIndex, frozenIds);
  // Past that, events are pruned without being frozen and slices expire, so a count would come out short.
  if (project.now() >= shownUntil(start)) {
    return merged(await pMap(marked, (partition) => count(partition)));
  }

  const settles = marks.every((mark) => project.slices.isOver(mark)) ? marks.map(({ rev }) => rev).join() : undefined;
  let findings: Findings = { looseEnds: [], isSettled: false };
  await new Tallies(project).recountSlice(start, async (counted) => {
    const stale = all.filter((partition) => marked.includes(partition) || !counted.parts.has(partition));
    const isWide = all.length > GROUP_SIZE && !counted.frozen;
    const result = await (isWide
      ? countByJobs(project, start, stale, counted, settles)
      : countNow(project, start, stale, counted, count));
    findings = result;
    return result;
  });
  return findings;
}

export async function recountPart(project: Project, { start, partition, settles }: RecountTask): Promise<LooseEnd[]> {
  const tallies = new Tallies(project);
  const previous = await tallies.part(start, partition);
  const { tally, isSettled, looseEnds } = await countPartition(project, start, partition, settles !== undefined);
  await tallies.savePart(start, partition, { tally, settles: isSettled ? settles : undefined, rev: previous?.rev });
  return looseEnds;
}

type Count = (partition: number, frozenIds?: Set<string>) => ReturnType<typeof countPartition>;

type Recounted = Findings & { tally: Tally; isSplit: boolean };

async function countNow(
  project: Project,
  start: number,
  stale: number[],
  counted: Counted,
  count: Count,
): Promise<Recounted> {
  const { frozen, frozenIds, parts } = counted;
  const counts = await pMap(stale, (partition) => count(partition, frozenIds));
  const unchanged = [...parts].flatMap(([partition, part]) => (stale.includes(partition) ? [] : part));
  const tally = sum([...unchanged, ...counts, { tally: frozen ?? emptyTally() }]);
  const isSplit = !frozen && tally.events > BUSY;
  const tallies = new Tallies(project);
  const saved = await pMap(isSplit ? counts : [], ({ partition, tally }) =>
    tallies.savePart(start, partition, { tally, rev: parts.get(partition)?.rev }),
  );
  const { looseEnds, isSettled } = merged(counts);
  // If another pass has written a part meanwhile, it is unknown which count is the later.
  return { tally, isSplit, looseEnds, isSettled: isSettled && !saved.includes(false) };
}

/** Adds up what earlier jobs have counted, and starts jobs for the partitions that may have changed since. */
async function countByJobs(
  project: Project,
  start: number,
  stale: number[],
  { parts }: Counted,
  settles: string | undefined,
): Promise<Recounted> {
  const open = stale.filter((partition) => !settles || parts.get(partition)?.settles !== settles);
  // The jobs of the last pass may still be waiting.
  const hasBacklog = open.length > 0 && (await project.runtime.queues.hasBacklog("jobs"));
  await pMap(hasBacklog ? [] : open, (partition) =>
    project.jobs.start(newJob<RecountTask>(project, { type: "recount", start, partition, settles })),
  );
  return { tally: sum([...parts.values()]), isSplit: true, looseEnds: [], isSettled: open.length === 0 };
}

function sum(parts: { tally: Tally }[]): Tally {
  return parts.reduce((total, { tally }) => addTally(total, tally), emptyTally());
}

async function countPartition(
  project: Project,
  start: number,
  partition: number,
  checksIndex: boolean,
  frozenIds?: Set<string>,
): Promise<Findings & { partition: number; tally: Tally }> {
  const tally = emptyTally();
  const loose: string[] = [];
  const indexed: Indexed[] = [];
  let lastStarted = "";
  let isSettled = true;
  for await (const row of project.log.outlines(partition, { from: start, to: start + project.slices.length - 1 })) {
    if (isEntry(row) && !frozenIds?.has(row.id)) countEvent(tally, row);
    if (row.deliveries.some(({ rev }) => rev)) lastStarted = row.id;
    if (row.isUnreadable || needsAdoption(row, Infinity)) isSettled = false;
    if (needsAdoption(row, project.now())) loose.push(row.id);
    else if (checksIndex && row.item?.terms) indexed.push({ sk: row.id, terms: row.item.terms });
  }
  const unindexed = await project.index.missing(indexed);
  return {
    partition,
    tally,
    isSettled: isSettled && unindexed.length === 0,
    looseEnds: [
      ...loose.map((eventId) => ({ eventId, isOvertaken: eventId < lastStarted })),
      // No wake-up is on its way for these, so there is no backlog to wait for.
      ...unindexed.map(({ sk: eventId }) => ({ eventId, isOvertaken: true })),
    ],
  };
}

/** Whether it would at `time`, if nothing happened until then. What format 1 left unfinished is in the due index. */
function needsAdoption({ item, intake, isProvisional, deliveries }: Row, time: number): boolean {
  return Boolean(
    item && !intake && (isProvisional || deliveries.some((each) => isLoose(each) && !isLeased(each, time))),
  );
}

function merged(all: Findings[]): Findings {
  return { looseEnds: all.flatMap(({ looseEnds }) => looseEnds), isSettled: all.every(({ isSettled }) => isSettled) };
}
