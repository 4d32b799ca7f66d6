/** Reading, counting and pruning stored events. */
import { strict as assert } from "node:assert";
import { keyTerm } from "../../../../functions/core/events/terms.ts";
import { DAY, HOUR, isoTime, MINUTE } from "../../../../functions/core/platform/clock.ts";
import { nextPruningAfter } from "../../../../functions/core/team/pruning-time.ts";
import { fillHistory } from "../../rig/history.ts";
import { KEYED } from "../../rig/paths.ts";
import type { Scenario } from "../stage.ts";

export const history: Scenario = {
  via: "API",
  name: "history",
  sizes: [50, 500, 5000],
  unit: "events",
  async run({ call, client, time, timeCall, wire, deployment }, size) {
    const { clock } = deployment;
    await fillHistory(deployment, size, {
      ...KEYED,
      termsOf: (project, index) => [keyTerm(project, `order-${index}`)],
    });
    const everything = { reads: 2 * size };
    await time("Recounting metrics", everything, async () => {
      while (await deployment.hasUncountedSlices()) {
        clock.advance(2 * MINUTE);
        await deployment.run("rollup");
      }
    });
    for (const window of ["24h", "30d"]) await timeCall(`GET /metrics, ${window}`, { window }, { reads: 30 });
    await time("The sweep, with nothing to do", { reads: 1 }, () => deployment.run("sweep"));

    const page = { reads: 100 };
    const { events, as_of, next_cursor } = await timeCall("GET /events", {}, page);
    const { event } = await timeCall("GET /events/{id}", { id: events[0].id });
    const [{ connection_id, destination_id, webhook_id }] = event.deliveries;
    await timeCall("GET /events, the next page", { cursor: next_cursor ?? event.id }, page);
    await timeCall("GET /events, what is new", { since: as_of });
    await timeCall("GET /events, by time", { to: isoTime(clock.now() - 5 * HOUR) }, page);
    await timeCall("GET /deliveries", {}, page);
    await timeCall("GET /deliveries, by outcome", { outcome: "delivered" }, page);
    await timeCall("GET /events, by a filter that all match", { sent_to: destination_id }, page);
    await timeCall(
      "POST /sources/{id}/rule_preview",
      { id: event.source_id, routing_rule: { body: { action: "opened" } } },
      page,
    );

    const lookUps = { key: "order-7", webhook_id, event_id: event.id, batch_id: event.id, tenant: "nobody" };
    for (const [filter, value] of Object.entries(lookUps))
      await timeCall(`GET /events, by ${filter}`, { [filter]: value });

    // No event matches these, which is their worst case.
    const other = await wire();
    const scans = {
      source_id: other.source.id,
      status: "failed",
      type: "no.such.*",
      q: "no such text",
      rule: JSON.stringify({ body: { "sender.id": { $lt: 0 } } }),
      on_connection: other.connection.id,
      outcome: "failed",
    };
    for (const [filter, value] of Object.entries(scans)) {
      await time(`GET /events, by ${filter}`, everything, async () => {
        assert.deepEqual(await Array.fromAsync(client.list("/events", { query: { [filter]: value } })), []);
      });
    }
    await timeCall("GET /connections/{id}/backlog, of none", { id: connection_id });

    await timeCall("GET /retention");
    await timeCall("PATCH /retention", { days: 7 });
    await timeCall("GET /retention/pruning");
    clock.advanceTo(nextPruningAfter(clock.now() + 8 * DAY));
    await time("Pruning events", { ...everything, writes: 3 * size }, () => deployment.run("prune"));
    assert.deepEqual((await call("GET /events")).events, []);
  },
};
