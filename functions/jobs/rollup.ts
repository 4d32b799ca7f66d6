/**
 * The scheduled task that goes through the marked slices of every project's log. It recounts each, sums its hour and
 * its day, and adopts what is overdue in it. A mark is cleared last, and only if the recount began after the mark had
 * run out and found nothing left to do.
 */
import pMap from "p-map";
import { type RecountTask, recount, recountPart } from "../core/metrics/recount.ts";
import { Tallies } from "../core/metrics/store.ts";
import { shownUntil } from "../core/metrics/tally.ts";
import { DAY, HOUR, SECOND, windowStart } from "../core/platform/clock.ts";
import { ownerOf } from "../core/platform/item.ts";
import { type Runtime, reportFault } from "../core/platform/runtime.ts";
import { Project } from "../core/project.ts";
import { type DueKey, dueKeys } from "../core/work/due-store.ts";
import type { Job, Progress } from "../core/work/job.ts";
import type { Mark } from "../core/work/slice-store.ts";
import { type Adopter, type Adoption, adopter } from "./adoption.ts";

/** The `dueAt` of a mark is the start of its slice. */
interface MarkedHour {
  projectId: string;
  start: number;
  keys: DueKey[];
}

const AT_ONCE = { concurrency: 4 };

/** The share of a slice's length in which a pass starts new work, so that it is over before the next. */
const TIME_BUDGET = 0.75;

/** On top of that, since what was found must be acted on even if finding it took the whole budget. */
const ADOPTION_TIME = 10 * SECOND;

export async function rollup(runtime: Runtime, adoption: Adoption): Promise<void> {
  const { clock, settings } = runtime;
  const marked = await pMap(dueKeys(runtime, "metrics", clock.now(), 1000), (keys) => Array.fromAsync(keys));
  const deadline = clock.now() + TIME_BUDGET * settings.metricsSliceSeconds * SECOND;
  const adopt = adopter(runtime, adoption, deadline + ADOPTION_TIME);
  const roll = async (hour: MarkedHour): Promise<void> => {
    if (clock.now() > deadline) return;
    const project = new Project(runtime, hour.projectId);
    await despiteFault(project, rollHour(project, hour, adopt, deadline));
  };
  await pMap(fairly(marked.flat()), roll, AT_ONCE);
}

/** The job that takes one partition of a widened log off the scheduled task. */
export async function rollPartition(project: Project, { task }: Job<RecountTask>): Promise<Progress> {
  const looseEnds = await recountPart(project, task);
  await adopter(project.runtime, "overdue", project.now() + ADOPTION_TIME)(project, looseEnds);
  return {};
}

/**
 * Every project's newest hour, then every project's oldest, and so on inwards. So a replay of weeks keeps nobody's
 * present waiting, and a busy present does not keep an old loose end from being found.
 */
function fairly(keys: DueKey[]): MarkedHour[] {
  return [...Map.groupBy(keys, ownerOf)]
    .flatMap(([projectId, own]) =>
      [...Map.groupBy(own, ({ dueAt }) => windowStart(dueAt, HOUR))]
        .sort(([a], [b]) => b - a)
        .map(([start, keys], age, all) => ({ projectId, start, keys, rank: Math.min(age, all.length - age - 0.5) })),
    )
    .sort((a, b) => a.rank - b.rank);
}

async function rollHour(
  project: Project,
  { start, keys }: MarkedHour,
  adopt: Adopter,
  deadline: number,
): Promise<void> {
  const { slices } = project;
  const done: Mark[] = [];

  async function rollSlice(own: DueKey[]): Promise<void> {
    if (project.now() > deadline) return;
    const marks = (await Promise.all(own.map((key) => slices.get(key)))).flatMap((mark) => mark ?? []);
    if (marks.length === 0) return;
    const over = marks.filter((mark) => slices.isOver(mark));
    const { looseEnds, isSettled } = await recount(project, marks);
    await adopt(project, looseEnds);
    if (isSettled) done.push(...over);
  }
  await pMap(Map.groupBy(keys, ({ dueAt }) => dueAt).values(), (own) => despiteFault(project, rollSlice(own)), AT_ONCE);

  if (project.now() < shownUntil(start)) {
    const tallies = new Tallies(project);
    await tallies.sumHour(start);
    await tallies.sumDay(windowStart(start, DAY));
  }
  await pMap(done, (mark) => slices.clear(mark), AT_ONCE);
}

/** One slice or one project that cannot be counted must not hold up the rest. */
async function despiteFault(project: Project, work: Promise<void>): Promise<void> {
  await work.catch((error: unknown) => reportFault(project.runtime, error, { project_id: project.id }));
}
