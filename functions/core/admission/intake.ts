/** Finishes the admission of an event that format 1 left half done. It can run any number of times, and at once. */
import { launch, mayLackItsPlace } from "../deliveries/launch.ts";
import { selectTargets } from "../deliveries/targets.ts";
import { watched } from "../deliveries/transitions.ts";
import type { Target } from "../events/event.ts";
import { type Intake, Intakes } from "../events/intake-store.ts";
import { type EventItem, eventOf } from "../events/store.ts";
import { viewOf } from "../message/body-view.ts";
import { MINUTE } from "../platform/clock.ts";
import { timeOf } from "../platform/ids.ts";
import type { Project } from "../project.ts";

/**
 * The record of a split is written before its event, and so were an intake and deliveries in format 1. An event that is
 * not stored this long after its arrival never will be, and its sender was not told that it was.
 */
export const LANDING_TIME = MINUTE;

export async function finishIntake(project: Project, intake: Intake): Promise<void> {
  const { events } = project;
  const { eventId } = intake;
  const item = await events.get(eventId);
  if (!item && project.now() <= timeOf(eventId) + LANDING_TIME) return;
  await project.slices.around(eventId, async () => {
    if (item) {
      const { repeats, duplicates } = intake.verdict ?? (await verdictOn(project, intake));
      if (repeats) await events.discard(item);
      else if (duplicates) await events.markDuplicate(eventId, duplicates);
      else await openAll(project, item, intake.targets ?? (await unreached(project, intake, item)));
    }
    await new Intakes(project).remove(intake, item && eventOf(item));
  });
}

async function verdictOn(
  { identities }: Project,
  { once, dedupe, eventId }: Intake,
): Promise<NonNullable<Intake["verdict"]>> {
  const repeats = once && (await identities.take(once, eventId));
  return repeats ? { repeats } : { duplicates: dedupe && (await identities.take(dedupe, eventId)) };
}

async function unreached(project: Project, intake: Intake, item: EventItem): Promise<Target[]> {
  const event = eventOf(item);
  const subscribers = await project.connections.allSubscribers(event.sourceId, event.tenant);
  const rest = subscribers.filter(({ id, enabledAt }) => id > (intake.cursor ?? "") && enabledAt <= event.receivedAt);
  const [source, body] = await Promise.all([project.sources.get(event.sourceId), project.events.body(item)]);
  const { targets, skipped } = await selectTargets(rest, event, viewOf(source ?? {}, { headers: event.headers, body }));
  if (skipped.length > 0) await new Intakes(project).saveSkips(intake, skipped);
  return targets;
}

async function openAll(project: Project, item: EventItem, targets: Target[]): Promise<void> {
  const { deliveries } = project;
  const opened = targets.map(async (target) => {
    const fresh = watched(deliveries.unstarted(item, target), project.now());
    const stored = (await deliveries.save(undefined, fresh)) ?? (await deliveries.get(fresh));
    return stored && mayLackItsPlace(stored) ? [stored] : [];
  });
  await launch(project, (await Promise.all(opened)).flat());
}
