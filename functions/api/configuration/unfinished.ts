import type { Connection } from "../../core/config/connection.ts";
import { isFinished, isVoid } from "../../core/deliveries/delivery.ts";
import { backlogsOf } from "../../core/history/backlog.ts";
import { idFloor } from "../../core/platform/ids.ts";
import type { Project } from "../../core/project.ts";

const UNFINISHED = "It has unfinished deliveries. It takes no new events, and a later prune deletes it.";
const UNSURE = "The project is too busy to be sure that its deliveries have finished. A later prune tries again.";

/** By id: why each of these connections cannot be deleted without the risk of cancelling a delivery. */
export async function reasonsToKeep(project: Project, connections: Connection[]): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  async function isOwedItems({ id, sourceId }: Connection): Promise<boolean> {
    const batches = project.splits.aheadOf(sourceId, project.runtime.ids.log("evt"));
    const retiredAt = (await project.connections.get(id))?.retiredAt ?? project.now();
    for await (const { batchId } of batches) if (batchId < idFloor("evt", retiredAt)) return true;
    return false;
  }
  // Batches are asked about first, because their items become part of a backlog.
  const awaitsSplit = await Promise.all(connections.map(isOwedItems));
  const backlogs = await backlogsOf(project, connections);
  for (const [index, { id }] of connections.entries()) {
    if (awaitsSplit[index] || backlogs[index]?.count) reasons.set(id, UNFINISHED);
    else if (backlogs[index]?.truncated) reasons.set(id, UNSURE);
  }

  // A backlog is partly counted from an index that lags. What has changed too recently for that is in a marked slice.
  const rest = new Map(connections.flatMap((each) => (reasons.has(each.id) ? [] : [[each.id, each] as const])));
  if (rest.size === 0) return reasons;
  const deadline = project.now() + project.runtime.pageSizes.searchTime / 2;
  const starts = new Set((await Array.fromAsync(project.slices.marked())).map(({ start }) => start));
  for (const from of starts) {
    for await (const { deliveries } of project.log.walk({ from, to: from + project.slices.length - 1 })) {
      if (project.now() > deadline)
        return new Map([...[...rest.keys()].map((id) => [id, UNSURE] as const), ...reasons]);
      for (const delivery of deliveries) {
        const { connectionId } = delivery;
        if (!isFinished(delivery) && !isVoid(delivery, rest.get(connectionId))) reasons.set(connectionId, UNFINISHED);
      }
    }
  }
  return reasons;
}
