import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../functions/core/platform/clock.ts";
import { startGateway } from "../support/gateway.ts";
import { hanging } from "../support/interceptors.ts";
import { startTeam } from "../support/people.ts";
import { HMAC_SOURCE, inParallel, retries } from "../support/samples.ts";
import { alertReceiver, isNotOfDeaths, mailOf, raiseAlert } from "./inbox.ts";

const TIME = expect.stringMatching(/^\d{4}-.*Z$/);

test("each change of health is told once on each channel, though every message comes twice", async () => {
  const { gateway, project, grant, join } = await startTeam({ ownerEmail: "owner@example.com" });
  await join("admin", { role: "admin" });
  await join("editor", grant("editor"));
  await gateway.delete(`/members/${(await join("former", { role: "admin" })).id}`);
  gateway.interceptors.push(async ({ command }, proceed) => {
    if (command.startsWith("SendMessage")) await proceed();
    return proceed();
  });
  const webhook = await alertReceiver(gateway);
  const { source, connection, receiver } = await gateway.wire({
    source: { name: "Shop" },
    destination: { name: "Billing" },
    connection: retries(1),
  });
  async function burst(count: number, status: number) {
    receiver.respond = () => status;
    await inParallel(count, () => gateway.send(source));
    await gateway.settled();
    return webhook
      .alerts()
      .filter(isNotOfDeaths)
      .map(({ type }) => type.split(".")[1]);
  }

  expect(await burst(4, 500)).toEqual([]);
  expect(await burst(1, 500)).toEqual(["unhealthy"]);
  const { unhealthy_since } = (await gateway.get(`/connections/${connection.id}`)).connection;
  expect(await burst(8, 500)).toEqual(["unhealthy"]);
  expect(await burst(8, 200)).toEqual(["unhealthy", "recovered"]);
  expect(await burst(12, 500)).toEqual(["unhealthy", "recovered", "unhealthy"]);

  const data = { source: "Shop", destination: "Billing", connection_id: connection.id, tenant: null };
  expect(webhook.alerts().filter(isNotOfDeaths).slice(0, 2)).toEqual([
    { type: "connection.unhealthy", occurred_at: TIME, data: { ...data, consecutive_failures: 5, unhealthy_since } },
    { type: "connection.recovered", occurred_at: TIME, data },
  ]);
  const mail = mailOf(gateway).filter(isNotOfDeaths);
  expect(mail).toHaveLength(6);
  for (const address of ["owner@example.com", "admin@example.com"]) {
    expect(mail.filter(({ to }) => to === address).map(({ subject }) => subject)).toEqual(
      ["Failing", "Recovered", "Failing"].map((word) => `[Hookrail] ${word}: Shop to Billing`),
    );
  }
  expect(mail[0].text).toContain(`${gateway.url}/connections/${connection.id}?project=${project.id}`);
});

test("a recovery waits behind the alert of its failure, only for the receiver that has not had that", async () => {
  const gateway = await startGateway({ ownerEmail: "owner@example.com" });
  const webhook = await alertReceiver(gateway, () => (webhook.requests.length === 1 ? 503 : 200));
  const { source, receiver } = await gateway.wire({ connection: retries(2, 3600), respond: () => 500 });
  gateway.clock.freeze();
  await inParallel(5, () => gateway.send(source));
  await expect.poll(gateway.stored.alerts).toMatchObject([{ owed: [{ attempts: 1 }], isLeased: false }]);

  receiver.respond = () => 200;
  await gateway.send(source);
  await expect.poll(() => mailOf(gateway)).toHaveLength(2);
  await expect.poll(gateway.stored.leased).toEqual([]);
  gateway.clock.advance(5000);
  gateway.clock.thaw();
  await webhook.received(3);
  expect(webhook.alerts().map(({ type }) => type.split(".")[1])).toEqual(["unhealthy", "unhealthy", "recovered"]);
});

test("the breaker alerts once, its failed probes never, and its recovery once", async () => {
  const gateway = await startGateway({ ownerEmail: "owner@example.com" });
  const webhook = await alertReceiver(gateway);
  const { source, connection, receiver } = await gateway.wire({ connection: retries(1), respond: () => 500 });
  await inParallel(9, () => gateway.send(source));
  await gateway.settled();
  gateway.clock.advance(HOUR);
  await inParallel(4, () => gateway.send(source));
  await expect.poll(() => webhook.alerts().filter(isNotOfDeaths)).toHaveLength(2);

  const held = await gateway.send(source);
  await gateway.delivery(held, { status: "held" });
  const probes = () => gateway.logs.filter(({ message }) => message === "attempt").length;
  const isCalm = async () =>
    (await gateway.stored.leased()).length === 0 && (await gateway.stored.alerts()).every(({ isSent }) => isSent);
  for (const status of [500, 200]) {
    await expect.poll(isCalm).toBe(true);
    const before = probes();
    receiver.respond = () => status;
    gateway.clock.advance(6 * MINUTE);
    await expect.poll(probes).toBeGreaterThan(before);
  }
  await gateway.settled();

  expect(webhook.alerts().filter(isNotOfDeaths)).toMatchObject(
    ["unhealthy", "suspended", "recovered"].map((type) => ({
      type: `connection.${type}`,
      data: { connection_id: connection.id },
    })),
  );
  expect(
    mailOf(gateway)
      .filter(isNotOfDeaths)
      .map(({ subject }) => subject.split(/[ :]/)[1]),
  ).toEqual(["Failing", "Suspended", "Recovered"]);
});

test("quarantine alerts once per source in 15 minutes, and only its own organisation", async () => {
  const { gateway, owner, join } = await startTeam({ ownerEmail: "owner@example.com" });
  const neighbour = await join("neighbour", { role: "admin" });
  const { organisation } = await neighbour.post("/organisations", { name: "Other" });
  await neighbour.patch("/session", { organisation_id: organisation.id });
  await owner.delete(`/members/${neighbour.id}`);
  const [webhook, elsewhere] = [await alertReceiver(owner), await alertReceiver(neighbour)];

  const source = await gateway.source({ ...HMAC_SOURCE, name: "Shop" });
  await inParallel(10, () => gateway.ingest(source));
  await raiseAlert(gateway, "Other shop");
  await gateway.settled();
  gateway.clock.advance(15 * MINUTE);
  await gateway.ingest(source);
  await gateway.settled();

  const [{ reason }] = await gateway.all("/quarantined_webhooks");
  expect(
    webhook
      .alerts()
      .map(({ data }) => data.source)
      .sort(),
  ).toEqual(["Other shop", "Shop", "Shop"]);
  expect(webhook.alerts()[2]).toEqual({
    type: "webhook.quarantined",
    occurred_at: TIME,
    data: { source: "Shop", reason, received_at: TIME },
  });
  expect(mailOf(gateway).map(({ to }) => to)).toEqual(Array(3).fill("owner@example.com"));
  expect(elsewhere.requests).toEqual([]);
});

test("a crash between two notices repeats neither", async () => {
  const { gateway, join } = await startTeam({ ownerEmail: "owner@example.com" });
  await join("admin", { role: "admin" });
  const webhook = await alertReceiver(gateway);
  let mails = 0;
  gateway.interceptors.push(hanging(({ service }) => service === "ses" && ++mails === 2));
  await raiseAlert(gateway);
  await expect.poll(() => mails).toBe(2);
  await gateway.restart(() => gateway.clock.advance(MINUTE));
  await gateway.sweep();
  await gateway.settled();
  expect(webhook.requests).toHaveLength(1);
  expect(mailOf(gateway).map(({ to }) => to)).toEqual(["owner@example.com", "admin@example.com"]);
});
