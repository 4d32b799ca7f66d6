/** Finishes what `admit` began. Anyone may run this, any number of times and at once, with the same result. */
import { BodyView } from "../domain/body-view.ts";
import { isFinished } from "../domain/delivery.ts";
import { timeOf } from "../domain/ids.ts";
import { MINUTE, SECOND } from "../runtime/clock.ts";
import { bestEffort } from "../runtime/runtime.ts";
import { type EventItem, eventOf } from "../store/events.ts";
import type { Intake, Target } from "../store/intake.ts";
import { dueIn, HINT_GRACE } from "../store/item.ts";
import type { Project } from "../store/project.ts";
import { launch, newDelivery, selectTargets } from "./open-delivery.ts";

type Verdict = NonNullable<Intake["verdict"]>;

const FAN_OUT_PAGE = 100;

/** Leaves an API call time to answer. The rest of a longer fan-out goes on in the background. */
const FAN_OUT_BUDGET = 15 * SECOND;

/** No request lives this long, so an event that has not landed by then never will. */
export const LANDING_TIME = MINUTE;

export async function completeIntake(project: Project, intake: Intake, item: EventItem): Promise<Verdict> {
  const { eventId } = intake;
  const verdict = intake.verdict ?? (await decide(project, intake));
  const isDone = await project.deliveries.counted(eventId, async () => {
    if (verdict.repeats) await project.table.remove(item);
    else if (verdict.duplicates) await project.events.markDuplicate(eventId, verdict.duplicates);
    else if (intake.targets) await openAll(project, eventId, intake.targets);
    else return fanOut(project, intake, item);
    return true;
  });
  if (isDone) await project.table.remove(intake);
  else await bestEffort(project.runtime, project.runtime.queues.send("jobs", [intake]));
  return verdict;
}

export async function resumeIntake(project: Project, intake: Intake): Promise<void> {
  const item = await project.events.get(intake.eventId);
  if (item) await completeIntake(project, intake, item);
  else if (project.now() > timeOf(intake.eventId) + LANDING_TIME) await project.table.remove(intake);
}

async function decide(project: Project, intake: Intake): Promise<Verdict> {
  const { once, dedupe, eventId } = intake;
  if (!once && !dedupe) return {};
  const repeats = once && (await project.claims.take(once, eventId));
  const duplicates = repeats ? undefined : dedupe && (await project.claims.take(dedupe, eventId));
  const verdict = { repeats, duplicates };
  const recorded = await project.table.update<Intake>(intake, {
    expression: "SET #verdict = if_not_exists(#verdict, :verdict)",
    condition: "attribute_exists(#pk)",
    values: { ":verdict": verdict },
    returns: "ALL_NEW",
  });
  if (recorded?.verdict) return recorded.verdict;
  // Someone else has finished, and the event shows what they decided.
  const item = await project.events.get(eventId);
  return item ? { duplicates: item.duplicateOf } : verdict;
}

/** False if it ran out of time. */
async function fanOut(project: Project, intake: Intake, item: EventItem): Promise<boolean> {
  const event = eventOf(item);
  const view = new BodyView(await project.events.body(item));
  const deadline = project.now() + FAN_OUT_BUDGET;
  for (let cursor = intake.cursor; project.now() < deadline; ) {
    const page = await project.connections.subscribers(event.sourceId, event.tenant, cursor, FAN_OUT_PAGE);
    const connections = page.items.filter(({ enabledAt }) => enabledAt <= event.receivedAt);
    const { targets, skipped } = selectTargets(connections, event, view);
    await Promise.all([
      project.deliveries.counted(event.id, () => openAll(project, event.id, targets)),
      skipped.length > 0 && project.events.saveSkips(event.id, cursor ?? "", skipped),
    ]);
    if (!page.next) return true;
    cursor = page.next;
    await project.table.update(intake, {
      expression: "SET #cursor = :cursor, #dueAt = :dueAt",
      condition: "attribute_exists(#pk)",
      values: { ":cursor": cursor, ":dueAt": dueIn("jobs", intake, project.now() + HINT_GRACE).dueAt },
    });
  }
  return false;
}

async function openAll(project: Project, eventId: string, targets: Target[]): Promise<void> {
  const deliveries = await Promise.all(
    targets.map(async (target) => {
      const delivery = newDelivery(project, eventId, target);
      const stored = (await project.table.create(delivery)) ?? (await project.deliveries.get(delivery));
      // One that an earlier run created may still lack its place in line.
      return stored && !isFinished(stored) && !stored.parkedIn && stored.attempts === 0 ? [stored] : [];
    }),
  );
  await launch(project, deliveries.flat());
}
