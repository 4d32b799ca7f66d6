/**
 * Recovers first attempts whose wake-up or whose worker was lost.
 *
 * A first attempt is kept out of the due index, which saves two writes for each event, so the sweeper cannot see it.
 * The recount of its slice does, and hands it over as a loose end. To adopt it is to do again whatever its admission
 * does after storing the event, which sends a new wake-up. Adopting too early costs money, never correctness, so all
 * that this file decides is when it is worth it.
 */
import pMap from "p-map";
import { adopt } from "../core/admission/admit.ts";
import type { LooseEnd } from "../core/metrics/recount.ts";
import { SECOND } from "../core/platform/clock.ts";
import { timeOf } from "../core/platform/ids.ts";
import { once } from "../core/platform/once.ts";
import { bestEffort, type Runtime } from "../core/platform/runtime.ts";
import type { Project } from "../core/project.ts";
import { LONG_OVERDUE, WAKE_UP_GRACE } from "../core/work/due.ts";

export type Adoption = "all" | "overdue" | "none";

export type Adopter = (project: Project, looseEnds: LooseEnd[]) => Promise<void>;

/** In one slice, while a queue has a backlog. */
const MOST_IN_BACKLOG = 20;

/** For one pass, which starts on nothing after `deadline`. */
export function adopter(runtime: Runtime, adoption: Adoption, deadline: number): Adopter {
  const { queues, clock, meter } = runtime;
  const hasBacklog = once(() => queues.deliveriesAreWaiting());

  async function choose(looseEnds: LooseEnd[]): Promise<LooseEnd[]> {
    if (adoption !== "overdue") return adoption === "all" ? looseEnds : [];
    const lateness = ({ eventId }: LooseEnd): number => clock.now() - timeOf(eventId) - WAKE_UP_GRACE;
    const overdue = looseEnds.filter((end) => lateness(end) > 0);
    if (!overdue[0]) return [];
    meter.record("OverdueSeconds", lateness(overdue[0]) / SECOND);
    if (!(await hasBacklog())) return overdue;
    // A backlog looks like lost messages, except that a lost one is overtaken by later events. A quiet project has no
    // later events, and must not wait for its neighbours' backlog to end, so the oldest is adopted once it is very
    // late.
    const seemsLost = (end: LooseEnd, index: number): boolean =>
      end.isOvertaken || (index === 0 && lateness(end) > LONG_OVERDUE);
    return overdue.filter(seemsLost).slice(0, MOST_IN_BACKLOG);
  }

  return async (project, looseEnds) => {
    const chosen = await choose(looseEnds.toSorted((a, b) => (a.eventId < b.eventId ? -1 : 1)));
    const adoptInTime = ({ eventId }: LooseEnd): unknown =>
      clock.now() <= deadline && bestEffort(runtime, adopt(project, eventId));
    await pMap(chosen, adoptInTime, { concurrency: 10 });
  };
}
