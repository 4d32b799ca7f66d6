import pMap from "p-map";
import { isRetryable } from "../domain/delivery.ts";
import type { StepFor } from "./job.ts";
import { replay, retry } from "./reopen.ts";
import { matchesDelivery, routeCache, searchEvents } from "./search.ts";

/** Also the most events that a bulk call finishes before it answers. */
const PAGE = 200;

const CONCURRENCY = 20;

export const replayPage: StepFor<"replay"> = async (project, { id: jobId, task, cursor }) => {
  const connection = (await project.route(task.connectionId))?.connection;
  // A pause only holds what the job goes on to open.
  if (!connection || connection.status === "disabled") return { error: "The connection was disabled or deleted." };
  if (![undefined, connection.sourceId].includes(task.filter.sourceId)) return {};
  const filter = { ...task.filter, sourceId: connection.sourceId };
  const page = await searchEvents(project, filter, { after: cursor, limit: PAGE });
  // On an ordered connection, each must be in line before the next.
  const concurrency = connection.ordering || connection.pulled ? 1 : CONCURRENCY;
  const opened = await pMap(page.items, ({ item }) => replay(project, { item, connection, jobId }), { concurrency });
  return { cursor: page.next, enqueued: opened.filter(Boolean).length };
};

export const retryPage: StepFor<"retry"> = async (project, { id: jobId, task, cursor }) => {
  const page = await searchEvents(project, task.filter, { after: cursor, limit: PAGE });
  const routeOf = routeCache(project);
  const candidates = page.items.flatMap(({ item, deliveries }) =>
    deliveries
      .filter(
        (delivery) => (isRetryable(delivery) || delivery.jobId === jobId) && matchesDelivery(task.filter, delivery),
      )
      .map(async ({ connectionId }) => {
        const connection = (await routeOf(connectionId))?.connection;
        return connection?.status === "active" ? [{ item, connection, jobId }] : [];
      }),
  );
  const reopenings = (await Promise.all(candidates)).flat();
  const concurrency = reopenings.some(({ connection }) => connection.ordering || connection.pulled) ? 1 : CONCURRENCY;
  const opened = await pMap(reopenings, (reopening) => retry(project, reopening), { concurrency });
  return { cursor: page.next, enqueued: opened.filter(Boolean).length };
};
