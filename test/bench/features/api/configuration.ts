/** Sources, destinations and connections: one at a time, and as a document. */
import { strict as assert } from "node:assert";
import { range } from "../../../support/samples.ts";
import { documentOf, TRANSFORM, word } from "../inputs.ts";
import { deliveries, type Scenario } from "../stage.ts";

export const configuration: Scenario = {
  via: "API",
  name: "configuration",
  sizes: [8, 50, 500],
  unit: "records",
  async run({ call, time, timeCall, receiver }, size) {
    /** Repeats the call until it is complete, as `hookrail apply` does. */
    const apply = (fields: object, expected: number) => async () => {
      let [changes, reply] = [0, { complete: false }];
      while (!reply.complete) {
        reply = await call("PUT /configuration", fields);
        changes += reply.changes.length;
      }
      assert.equal(changes, expected);
    };
    const document = { configuration: documentOf(size, receiver.url) };
    await time("PUT /configuration, dry run", { reads: size }, apply({ ...document, dry_run: true }, size));
    await time("PUT /configuration, all new", { reads: size, writes: size }, apply(document, size));
    await time("PUT /configuration, no change", { reads: size }, apply(document, 0));
    await timeCall("GET /configuration", {}, { reads: size });
    await timeCall("GET /overview");

    for (const list of ["sources", "destinations", "connections"]) {
      const ids = (await timeCall(`GET /${list}`))[list].map(({ id }) => id);
      await timeCall(`GET /${list}, by ids`, { ids: ids.join() });
      await timeCall(`GET /${list}, by name`, { q: "no such name" }, { reads: Math.ceil(size / 3) });
    }
    await timeCall("GET /connections, by status", { status: "paused" }, { reads: size / 2 });
    await timeCall("GET /connections, by health", { health: "failing" });

    const { source } = await timeCall("POST /sources", { name: "Shop" });
    const { destination } = await timeCall("POST /destinations", { name: "Billing", url: receiver.url });
    const ends = { source_id: source.id, destination_id: destination.id };
    const { connection } = await timeCall("POST /connections", ends);
    await timeCall("GET /connections, of a source", { source_id: source.id });
    await timeCall("GET /connections, of a destination", { destination_id: destination.id });
    await timeCall("POST /sources/{id}/test", { id: source.id });
    await timeCall("POST /sources/{id}/token/rotation", { id: source.id });
    await timeCall("DELETE /destinations/{id}/hold", { id: destination.id });
    await timeCall("GET /destinations/{id}/secret", { id: destination.id });
    await timeCall("POST /destinations/{id}/secret/rotation", { id: destination.id });
    await timeCall("PATCH /connections/{id}, with a transform", { id: connection.id, transformation: TRANSFORM });
    await timeCall("POST /connections/{id}/pause", { id: connection.id });
    await timeCall("POST /connections/{id}/activation", { id: connection.id });
    for (const [list, { id }] of Object.entries({
      connections: connection,
      destinations: destination,
      sources: source,
    })) {
      await timeCall(`GET /${list}/{id}`, { id });
      await timeCall(`PATCH /${list}/{id}`, { id, name: "Renamed" });
      await timeCall(`DELETE /${list}/{id}`, { id });
    }

    await timeCall("GET /providers", {}, { reads: 0 });
    await timeCall("GET /aws_access");
    await timeCall("GET /portal_settings");
    await timeCall("PATCH /portal_settings", { name: "Shop" });
    await timeCall("GET /audit_events");
    await timeCall("GET /audit_events, of a resource", { resource_id: source.id }, { reads: size });
    await time(
      "PUT /configuration, prune",
      { reads: size, writes: size },
      apply({ configuration: {}, prune: true }, size),
    );
    await timeCall("GET /event_log");
    await timeCall("PATCH /event_log", { partitions: 32 });
  },
};

export const publishing: Scenario = {
  via: "API",
  name: "publishing",
  sizes: [2, 30, 300],
  unit: "subscribers and types",
  async run({ call, timeCall, timeDelivered, receiver }, size) {
    const types = range(Math.min(size, 200)).map((index) => `${word(index)}.v${index}`);
    const { id } = (await call("POST /sources", { name: "Shop", event_types: types })).source;
    const subscribe = async (index: number) => {
      const { destination } = await call("POST /destinations", { name: word(index), url: receiver.url });
      return (await call("POST /connections", { source_id: id, destination_id: destination.id })).connection;
    };
    const [connection] = await Promise.all(range(size).map(subscribe));

    const publication = { id, type: types[0], data: { order: 1 } };
    const { event } = await timeCall("POST /sources/{id}/events", publication, { reads: size, writes: 1 });
    await timeDelivered("Publishing, until delivered", deliveries(size), () =>
      call("POST /sources/{id}/events", publication),
    );
    await timeCall("GET /events, with many deliveries", {}, { reads: 2 * size });
    await timeCall("GET /deliveries, of one event", { event_id: event.id });
    await timeCall("GET /events/{id}, with many deliveries", { id: event.id }, { reads: 2 * size });
    await timeCall("GET /events/{id}/attempts", { id: event.id });
    await timeCall("GET /events/{id}/attempts, of one connection", { id: event.id, connection_id: connection.id });

    const entry = { id, name: types.at(-1) };
    await timeCall("PATCH /sources/{id}/event_types/{name}", { ...entry, description: "Paid.", example: { id: 7 } });
    await timeCall("GET /sources/{id}/event_types", { id });
    await timeCall("GET /sources/{id}/event_types/{name}", entry);
    await timeCall("DELETE /sources/{id}/event_types/{name}", entry, { reads: size, writes: 1 });
    await timeDelivered("DELETE /sources/{id}, with its connections", { reads: size, writes: size }, () =>
      call("DELETE /sources/{id}", { id }),
    );
  },
};
