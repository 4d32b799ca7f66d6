/** Creating and changing a source. `draftSource` only checks, so a configuration's dry run can use it. */
import pMap from "p-map";
import type { Source } from "../../core/config/source.ts";
import { touched } from "../../core/config/updated-at.ts";
import { backfillSearchKeys } from "../../core/history/backfill.ts";
import { LONGEST_REQUEST } from "../../core/platform/clock.ts";
import { newIngestToken } from "../../core/platform/ids.ts";
import type { Project } from "../../core/project.ts";
import { checkSubscribers } from "../connections/subscriptions.ts";
import { edited, type Given } from "./input.ts";

/** The same `position` gives the same id. */
export function draftSource(project: Project, given: Given & { name: string }, position?: string): Source {
  const id = project.runtime.ids.short("src", position);
  const blank: Source = {
    ...project.sources.key(id),
    kind: "source",
    id,
    name: given.name,
    hmac: {},
    secrets: project.seal("source", { token: newIngestToken(project.id, id) }),
    eventTypes: given.event_types ?? undefined,
    createdAt: project.now(),
    updatedAt: project.now(),
  };
  return edited(project, blank, given);
}

/** `changesTo` sees the very source that is replaced. It gives undefined to leave it, or throws to call it off. */
export async function updateSource(
  project: Project,
  id: string,
  changesTo: (current: Source) => Given | undefined,
): Promise<Source | undefined> {
  const startedAt = project.now();
  let before: Source | undefined;
  const changed = await project.sources.change(id, async (current) => {
    const changes = changesTo(current);
    if (!changes) return undefined;
    const next = edited(project, current, changes);
    await checkSubscribers(project, current, next);
    await backfillSearchKeys(project, current, next);
    before = current;
    return { ...next, updatedAt: touched(current, project.now()) };
  });
  if (!changed || !before) return changed;
  // After a stall, the backfill may have run before the change was written, and found nothing to do.
  if (project.now() > startedAt + LONGEST_REQUEST) await backfillSearchKeys(project, before, changed);
  // If a type is listed again later, its old description and example must not come back with it.
  const unlisted = before.eventTypes?.filter((type) => !changed.eventTypes?.includes(type)) ?? [];
  await pMap(unlisted, (type) => project.catalogue.remove(id, type), { concurrency: 16 });
  return changed;
}
