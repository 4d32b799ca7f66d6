import { idFloor } from "../../core/platform/ids.ts";
import { firstItems } from "../../core/platform/paging.ts";
import { cutoff, type Phase } from "./phase.ts";

export const pruneQuarantine: Phase = async (project, job, after) => {
  const to = idFloor("qrn", await cutoff(project, job));
  const limit = project.runtime.pageSizes.pruneQuarantine;
  const items = await firstItems(project.quarantine.walk({ to, after, limit }), limit);
  await project.quarantine.remove(items);
  return items.length === limit ? items.at(-1)?.sk : undefined;
};
