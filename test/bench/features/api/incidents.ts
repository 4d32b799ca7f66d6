/** The tools for an outage or a wrong secret: backlogs, retries, replays, cancelling, erasure and quarantine. */
import { strict as assert } from "node:assert";
import { MINUTE } from "../../../../functions/core/platform/clock.ts";
import { inParallel, range, retries, SECRET } from "../../../support/samples.ts";
import { githubWebhook } from "../../rig/webhooks.ts";
import { deliveries, type Scenario } from "../stage.ts";

const GITHUB = { provider: "github", verification_secret: SECRET };

export const outage: Scenario = {
  via: "API",
  name: "outage",
  sizes: [5, 50, 500],
  unit: "events",
  async run({ call, timeCall, timeJob, timeDelivered, wire, ingest, receiver, deployment }, size) {
    const { source, connection } = await wire({ source: GITHUB, connection: retries(1) });
    const [{ id }, connection_id] = [connection, connection.id];
    const sendAll = () => inParallel(size, (index) => ingest(source, githubWebhook(index)));
    const activate = (in_order: boolean) => () => call("POST /connections/{id}/activation", { id, in_order });
    const read = { reads: 2 * size };

    receiver.status = 500;
    await timeDelivered("Failing deliveries", deliveries(size), sendAll);
    receiver.status = 200;
    const [first] = (await call("GET /events")).events;
    await timeCall("POST /events/{id}/retries", { id: first.id, connection_id }, { reads: 1, writes: 1 });
    await timeCall("POST /events/bulk_retry, dry run", { dry_run: true }, read);
    await timeJob("POST /events/bulk_retry", {}, deliveries(size - 1), size - 1);
    await timeCall("POST /events/bulk_replay, dry run", { connection_id, dry_run: true }, read);
    const job = await timeJob("POST /events/bulk_replay", { connection_id }, deliveries(size), size);
    await timeCall("GET /jobs");
    await timeCall("GET /jobs/{id}", { id: job.id });
    await timeCall("DELETE /jobs/{id}", { id: job.id });
    await timeJob("DELETE /events/{id}", { id: first.id }, { reads: 2, writes: 2 }, 1);
    await timeCall("POST /events/bulk_erase, dry run", { source_id: source.id, dry_run: true }, read);
    // An event, its delivery and two earlier attempts.
    await timeJob("POST /events/bulk_erase", { source_id: source.id }, { ...read, writes: 4 * size }, size - 1);

    async function holdAll() {
      await call("POST /connections/{id}/pause", { id });
      const ids = await sendAll();
      await deployment.settled();
      return ids;
    }
    const [held] = await holdAll();
    const { backlog } = await timeCall("GET /connections/{id}/backlog", { id }, { reads: size });
    assert.equal(backlog.count, size);
    await timeCall("POST /events/{id}/cancellations", { id: held, connection_id });
    await timeJob("POST /events/bulk_cancel", { on_connection: id }, { ...read, writes: size }, size - 1);
    await holdAll();
    await timeDelivered("Draining a backlog in parallel", deliveries(size), activate(false));
    await holdAll();
    await timeDelivered("Draining a backlog in order", { ...deliveries(size), inOrder: true }, activate(true));
  },
};

/** Quarantine keeps only so much of a source in a minute. */
const EACH_MINUTE = 400;

export const quarantine: Scenario = {
  via: "API",
  name: "quarantine",
  sizes: [5, 50, 500],
  unit: "requests",
  async run({ call, time, timeCall, timeJob, wire, ingest, deployment }, size) {
    const { source } = await wire({ source: GITHUB });
    const setSecret = (verification_secret: string) =>
      call("PATCH /sources/{id}", { id: source.id, verification_secret });
    async function refuse(count: number) {
      await setSecret("mistyped");
      for (const index of range(count)) {
        if (index % EACH_MINUTE === 0) await deployment.settled().then(() => deployment.clock.advance(MINUTE));
        await ingest(source, githubWebhook(index), 401);
      }
    }

    await refuse(size + 1);
    await time("Refusing a webhook", { writes: 1 }, () => ingest(source, githubWebhook(0), 401));
    await setSecret(SECRET);
    const [{ id }, other] = (await timeCall("GET /quarantined_webhooks")).quarantined_webhooks;
    await timeCall("GET /quarantined_webhooks, by q", { q: "no such text" }, { reads: size });
    for (const part of ["", "/body", "/view", "/diagnosis"])
      await timeCall(`GET /quarantined_webhooks/{id}${part}`, { id });
    await timeCall("POST /quarantined_webhooks/{id}/release", { id }, { reads: 1, writes: 2 });
    await timeCall("GET /quarantined_webhooks/{id}/release", { id });
    await timeCall("DELETE /quarantined_webhooks/{id}", { id: other.id });
    await timeCall("POST /quarantined_webhooks/bulk_release, dry run", { dry_run: true }, { reads: size });
    await timeJob("POST /quarantined_webhooks/bulk_release", {}, { ...deliveries(size), writes: 3 * size }, size);
    await refuse(size);
    await timeJob("POST /quarantined_webhooks/bulk_delete", {}, { reads: size, writes: size }, size);
  },
};
