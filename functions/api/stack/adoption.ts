/**
 * A deployment can adopt a record that was made by hand and is in use. To the planner, its rollback looks like the
 * removal of that record, which would retire it. So a rollback first gives such records back.
 */
import pMap from "p-map";
import { touched } from "../../core/config/updated-at.ts";
import type { Project } from "../../core/project.ts";
import { AT_ONCE } from "../configuration/plan.ts";
import type { AnyRecord } from "../configuration/settings.ts";

export async function releaseAdopted(project: Project, manager: string, dropped: AnyRecord[]): Promise<void> {
  const released = <T extends AnyRecord>(current: T): T | undefined =>
    isAdopted(current, manager)
      ? { ...current, manager: undefined, adopted: undefined, updatedAt: touched(current, project.now()) }
      : undefined;
  const adopted = dropped.filter((record) => isAdopted(record, manager));
  await pMap(adopted, async ({ kind, id }) => project[`${kind}s`].change(id, released), AT_ONCE);
}

function isAdopted(record: AnyRecord, manager: string): boolean {
  return record.manager === manager && record.adopted === true && !record.retiredAt;
}
