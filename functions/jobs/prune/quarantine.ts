import { idFloor } from "../../core/domain/ids.ts";
import type { QuarantineItem } from "../../core/store/quarantine.ts";
import { cutoff, type Phase } from "./phase.ts";

const PAGE = 200;

export const pruneQuarantine: Phase = async (project, job, after) => {
  const to = idFloor("qrn", await cutoff(project, job));
  const items: QuarantineItem[] = [];
  for await (const item of project.quarantine.walk({ to, after, limit: PAGE })) {
    if (items.push(item) === PAGE) break;
  }
  await project.quarantine.remove(items);
  return items.length === PAGE ? items.at(-1)?.sk : undefined;
};
