import { expect, test } from "vitest";
import { mintLoginLink } from "../../functions/core/team/operator.ts";
import { browser, startTeam } from "../support/people.ts";
import { startReceiver } from "../support/receiver.ts";
import { HMAC_SOURCE, range, retries, signed } from "../support/samples.ts";
import { servedRoutes } from "../teams/served-routes.ts";
import { LOOPBACK } from "../tenants/support.ts";
import { followLog, summary } from "./support.ts";

/** Every other route that is not a GET must be walked below, and leave an event. */
const NOT_CHANGES = [
  "POST /sources/{id}/events",
  "POST /sources/{id}/test",
  "POST /tenants/{id}/endpoints/{endpoint_id}/test",
  "POST /sources/{id}/rule_preview",
  "POST /sources/{id}/transformation_preview",
  "POST /connections/{id}/transformation_preview",
  "POST /listeners/{id}/claims",
  "POST /listeners/{id}/renewals",
  "POST /listeners/{id}/releases",
  "POST /listeners/{id}/results",
  "POST /invitations/lookup",
  "PATCH /session",
];

test("every route that writes leaves its audit events, and its repeat leaves none", async () => {
  const { gateway, owner, join, grant } = await startTeam({ ...LOOPBACK, pageSizes: { bulk: 1 } });
  const receiver = await startReceiver(() => 500);
  const { url } = receiver;
  const news = await followLog(gateway);
  const walked = new Set(NOT_CHANGES);
  let calls = 0;

  /** `ids` fill the route's path. A call that `actsAgain` does something new each time. */
  async function logs(expected: string[], route: string, ids: string[] = [], body?: object, options = {}) {
    const { by = gateway, actsAgain = route.startsWith("GET") } = options;
    const [method, template] = route.split(" ");
    const path = ids.reduce((filled, id) => filled.replace(/\{\w+\}/, id), template);
    const headers = { "idempotency-key": String(calls++) };
    walked.add(route.replace("PUT", "PATCH"));
    await news();
    const reply = await by.call(method, path, body, headers);
    expect(reply.status, `${route}: ${reply.text}`).toBeLessThan(300);
    if (!actsAgain) await by.call(method, path, body, headers);
    const events = await news();
    expect.soft(events.map(summary).sort(), route).toEqual(expected.toSorted());
    for (const { resource_id } of events) expect.soft(resource_id, route).toMatch(/^([a-z]{3}_\w+|acme)$/);
    return reply.body;
  }

  const { source } = await logs(["source.create"], "POST /sources", [], { name: "Shop", ...HMAC_SOURCE });
  const refused = [];
  for (const n of range(3)) {
    await gateway.ingest(source, String(n), { headers: signed(String(n), "right") });
    refused.push((await gateway.get("/quarantined_webhooks")).quarantined_webhooks[0].id);
  }
  const corrected = { name: "Store", verification_secret: "right", verification_header: "X-Hub-Signature-256" };
  await logs(["source.update name,verification_secret"], "PATCH /sources/{id}", [source.id], corrected);

  const { destination } = await logs(["destination.create"], "POST /destinations", [], { name: "Billing", url });
  const settings = { headers: { "x-key": "value" }, timeout_seconds: 9, name: "Billing" };
  await logs(["destination.update headers,timeout_seconds"], "PATCH /destinations/{id}", [destination.id], settings);
  await logs(["destination.read_secret"], "GET /destinations/{id}/secret", [destination.id]);
  await logs(["destination.update signing_secret"], "POST /destinations/{id}/secret/rotation", [destination.id]);

  const ends = { source_id: source.id, destination_id: destination.id };
  const { connection } = await logs(["connection.create"], "POST /connections", [], ends);
  const edits = { ...retries(1), routing_rule: { headers: { "content-type": "application/json" } } };
  await logs(["connection.update retry_policy,routing_rule"], "PATCH /connections/{id}", [connection.id], edits);
  await logs(["connection.pause status"], "POST /connections/{id}/pause", [connection.id]);
  await logs(["connection.resume status"], "POST /connections/{id}/activation", [connection.id]);

  const { event } = await logs(["quarantined_webhook.release"], "POST /quarantined_webhooks/{id}/release", refused);
  const onConnection = { connection_id: connection.id };
  await gateway.delivery(event.id, { status: "dead" });
  await logs(["event.retry"], "POST /events/{id}/retries", [event.id], onConnection);
  await logs(["event.bulk_retry source_id"], "POST /events/bulk_retry", [], { source_id: source.id });
  await gateway.send(source, "3", { headers: signed("3", "right") });
  await gateway.settled();
  // No worker hears of the job, so that it is still there to be stopped.
  gateway.interceptors.push((call, proceed) =>
    call.service === "sqs" && call.user === "api" && call.command.startsWith("Send")
      ? Promise.resolve({ Successful: [], Failed: [] })
      : proceed(),
  );
  const { job } = await logs(["event.bulk_replay connection_id"], "POST /events/bulk_replay", [], onConnection);
  gateway.interceptors.pop();
  await logs(["job.stop"], "DELETE /jobs/{id}", [job.id]);
  await gateway.setStatus(connection, "paused");
  const held = await gateway.send(source, "4", { headers: signed("4", "right") });
  await logs(["event.cancel"], "POST /events/{id}/cancellations", [held], onConnection);
  await logs([], "POST /events/bulk_cancel", [], { dry_run: true });
  await logs(["event.bulk_cancel"], "POST /events/bulk_cancel");
  await logs(["event.erase"], "DELETE /events/{id}", [held], undefined, { actsAgain: true });
  await logs(["event.bulk_erase q"], "POST /events/bulk_erase", [], { q: "nobody" });
  await logs(["quarantined_webhook.delete"], "DELETE /quarantined_webhooks/{id}", [refused[1]]);
  await logs(["quarantined_webhook.bulk_release"], "POST /quarantined_webhooks/bulk_release");
  await logs(["quarantined_webhook.bulk_delete"], "POST /quarantined_webhooks/bulk_delete");
  await logs(["source.update token"], "POST /sources/{id}/token/rotation", [source.id]);
  await logs(["event_log.update partitions"], "PATCH /event_log", [], { partitions: 32 });

  const busy = await gateway.wire({
    connection: retries(1),
    respond: (_request, response) => response.writeHead(429, { "retry-after": 600 }).end(),
  });
  await gateway.delivery(await gateway.send(busy.source), { status: "dead" });
  await logs(["destination.lift_hold"], "DELETE /destinations/{id}/hold", [busy.destination.id]);
  await logs(["destination.delete", "connection.delete"], "DELETE /destinations/{id}", [busy.destination.id]);

  await logs(["connection.delete"], "DELETE /connections/{id}", [connection.id]);
  const listener = { source_id: source.id, name: "laptop" };
  await logs(["destination.create", "connection.create", "destination.read_secret"], "POST /listeners", [], listener);
  await logs(["source.delete", "connection.delete"], "DELETE /sources/{id}", [source.id]);

  const configuration = {
    sources: { shop: { name: "Shop" } },
    destinations: { billing: { name: "Billing", url } },
    connections: { both: { source: "shop", destination: "billing" } },
  };
  await logs([], "PUT /configuration", [], { configuration, dry_run: true });
  await logs(["source.create", "destination.create", "connection.create"], "PUT /configuration", [], { configuration });
  configuration.sources.shop.name = "Store";
  await logs(["source.update name"], "PUT /configuration", [], { configuration });

  const application = await gateway.source({ event_types: ["a"] });
  const [eventType, b] = ["/sources/{id}/event_types/{name}", [application.id, "b"]];
  await logs(["source.update event_types", "event_type.update description"], `PUT ${eventType}`, b, {
    description: "B",
  });
  await logs(["source.update event_types"], `DELETE ${eventType}`, b);
  await logs(["portal_settings.update name"], "PATCH /portal_settings", [], { name: "Pay" });
  await logs(["tenant.create"], "PUT /tenants/{id}", ["acme"], { name: "Acme" });
  const { portal_session } = await logs(["portal_session.create"], "POST /tenants/{id}/portal_sessions", ["acme"]);
  const portal = { by: gateway.as({ authorization: `Bearer ${portal_session.token}` }) };
  const { endpoint } = await logs(["connection.create"], "POST /tenants/{id}/endpoints", ["acme"], { url }, portal);
  const [one, own] = ["/tenants/{id}/endpoints/{endpoint_id}", ["acme", endpoint.id]];
  await logs(["destination.update description"], `PATCH ${one}`, own, { description: "Live" }, portal);
  await logs(["connection.update destination_id"], `PATCH ${one}`, own, { url: `${url}/new` }, portal);
  await logs(["connection.read_secret"], `GET ${one}/secret`, own, undefined, portal);
  await logs(["destination.update signing_secret"], `POST ${one}/secret/rotation`, own, {}, portal);
  await gateway.patch(`/connections/${endpoint.id}`, retries(1));
  const sent = await logs([], "POST /sources/{id}/events", [application.id], { type: "a", tenant: "acme", data: {} });
  await gateway.delivery(sent.event.id, { status: "dead" });
  const retry = { endpoint_id: endpoint.id };
  await logs(["event.retry"], "POST /tenants/{id}/events/{event_id}/retries", ["acme", sent.event.id], retry, portal);
  await logs(["event.bulk_replay type"], `POST ${one}/replay`, own, { type: "a" }, portal);
  await logs(["connection.delete"], `DELETE ${one}`, own, undefined, portal);
  const made = await gateway.connect(application, await gateway.destination(url), { tenant: "acme" });
  await logs(["destination.update tenant"], `POST ${one}/handover`, ["acme", made.id]);
  const again = { actsAgain: true };
  await logs(
    ["portal_session.revoke portal_sessions"],
    "DELETE /tenants/{id}/portal_sessions",
    ["acme"],
    undefined,
    again,
  );
  await logs(["tenant.erase"], "DELETE /tenants/{id}", ["acme"]);

  await logs(["organisation.update name"], "PATCH /organisation", [], { name: "Ours" });
  await logs(["retention.update days"], "PATCH /retention", [], { days: 7 });
  await logs(["alert_webhook.update url"], "PUT /alert_webhook", [], { url });
  await logs(["alert_webhook.read_secret"], "GET /alert_webhook", [], undefined, { actsAgain: false });
  await logs(["alert_webhook.test"], "POST /alert_webhook/test");
  await logs(["alert_webhook.delete url"], "DELETE /alert_webhook");
  const { project } = await logs(["project.create"], "POST /projects", [], { name: "Staging" });
  await logs(["project.update name"], "PATCH /projects/{id}", [project.id], { name: "Testing" });
  await logs(["project.delete"], "DELETE /projects/{id}", [project.id]);
  const { api_key } = await logs(["api_key.create"], "POST /api_keys", [], { name: "CI" });
  await logs(["api_key.revoke"], "DELETE /api_keys/{id}", [api_key.id]);
  const { invitation } = await logs(["invitation.create"], "POST /invitations", [], { email: "a@example.com" });
  await logs(["invitation.revoke status"], "DELETE /invitations/{id}", [invitation.id]);

  const [leaver, heir] = [await join("leaver"), await join("heir")];
  const joining = ["invitation.create", "member.create", "invitation.accept status", "session.create"];
  expect((await news()).map(summary)).toEqual([...joining, ...joining]);
  await logs(["member.update grants"], "PATCH /members/{id}", [heir.id], grant("editor"));
  await logs(["member.delete"], "DELETE /organisation/membership", [], undefined, { by: leaver });
  await logs(["organisation.create"], "POST /organisations", [], { name: "Other" }, { by: owner });
  const transfer = { member_id: heir.id };
  await logs(["organisation.transfer owner_id"], "POST /organisation/ownership_transfer", [], transfer, { by: owner });
  await logs(["session.delete"], "DELETE /session", [], undefined, { by: owner });
  const token = (await mintLoginLink(gateway.host.runtime)).split("#token=")[1];
  await logs(["session.create"], "POST /session", [], { token }, { by: browser(gateway) });
  await logs(["member.delete"], "DELETE /members/{id}", [owner.id]);

  const writing = (await servedRoutes(gateway)).filter(({ method }) => method !== "GET");
  expect(writing.map(({ name }) => name).filter((name) => !walked.has(name))).toEqual([]);
});
