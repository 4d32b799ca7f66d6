/** The routes under `/tenants`: with a tenant's own token wherever one may call them, and otherwise with a key. */
import { MINUTE } from "../../../functions/core/platform/clock.ts";
import { inParallel } from "../../support/samples.ts";
import { orderLine, word } from "./inputs.ts";
import { deliveries, type Scenario } from "./stage.ts";

export const tenants: Scenario = {
  via: "tenant API",
  name: "tenants",
  sizes: [5, 50, 500],
  unit: "tenants and events",
  async run({ call, timeCall, timeJob, as, receiver, deployment }, size) {
    const [id, type] = ["acme", "invoice.paid"];
    const { source } = await call("POST /sources", { name: "Shop", event_types: [type] });
    await inParallel(size, (index) =>
      call("PATCH /tenants/{id}", { id: `${word(index)}-${index}`, name: word(index) }),
    );
    await timeCall("PATCH /tenants/{id}", { id, name: "Acme" });
    await timeCall("GET /tenants");
    await timeCall("GET /tenants, by q", { q: "no such name" }, { reads: size });
    await timeCall("GET /tenants, by health", { health: "failing" });
    const { portal_session: session } = await timeCall("POST /tenants/{id}/portal_sessions", { id });

    const tenant = as({ apiKey: session.token });
    const { endpoint } = await tenant.timeCall(
      "POST /tenants/{id}/endpoints",
      { id, url: receiver.url },
      { writes: 2 },
    );
    const own = { id, endpoint_id: endpoint.id };
    const publish = (index: number) =>
      call("POST /sources/{id}/events", { id: source.id, type, tenant: id, data: orderLine(index) });
    await inParallel(size - 1, publish);
    await deployment.settled();
    receiver.status = 500;
    const { event } = await publish(size);
    await deployment.settled();
    receiver.status = 200;

    const ofEvent = { id, event_id: event.id };
    await tenant.timeCall(
      "POST /tenants/{id}/events/{event_id}/retries",
      { ...ofEvent, ...own },
      { reads: 1, writes: 1 },
    );
    for (const part of ["", "/endpoints", "/event_types", "/events"])
      await tenant.timeCall(`GET /tenants/{id}${part}`, { id });
    await tenant.timeCall("GET /tenants/{id}/events, by status", { id, status: "failed" }, { reads: 2 * size });
    await tenant.timeCall("GET /tenants/{id}/events/{event_id}", ofEvent);
    await tenant.timeCall("GET /tenants/{id}/events/{event_id}/attempts", ofEvent);
    await tenant.timeCall("GET /tenants/{id}/metrics", { id }, { reads: 2 * size });
    const job = await tenant.timeJob("POST /tenants/{id}/endpoints/{endpoint_id}/replay", own, deliveries(size), size);
    await tenant.timeCall("GET /tenants/{id}/jobs/{job_id}", { id, job_id: job.id });

    const path = "/tenants/{id}/endpoints/{endpoint_id}";
    await tenant.timeCall(`GET ${path}`, own);
    await tenant.timeCall(`PATCH ${path}`, { ...own, description: "Billing" });
    await tenant.timeCall(`GET ${path}/secret`, own);
    await tenant.timeCall(`POST ${path}/secret/rotation`, own);
    await tenant.timeCall(`POST ${path}/test`, { ...own, type });
    const { destination } = await call("POST /destinations", { name: "Made for Acme", url: receiver.url });
    const { connection } = await call("POST /connections", {
      source_id: source.id,
      destination_id: destination.id,
      tenant: id,
    });
    await timeCall(`POST ${path}/handover`, { id, endpoint_id: connection.id });
    await tenant.timeCall(`DELETE ${path}`, { id, endpoint_id: connection.id }, { writes: 2 });

    await timeCall("DELETE /tenants/{id}/portal_sessions", { id });
    // An erasure waits for calls that may still be under way.
    deployment.clock.advance(MINUTE);
    // An event, its delivery, its index entry and an earlier attempt.
    await timeJob("DELETE /tenants/{id}", { id }, { reads: 2 * size, writes: 4 * size });
  },
};
