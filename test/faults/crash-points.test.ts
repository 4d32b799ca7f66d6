/** Each journey runs once to learn its AWS calls. Then the process dies just before, and just after, each in turn. */
import pMap from "p-map";
import { expect, test } from "vitest";
import { type Gateway, isWork, startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { range, retries } from "../support/samples.ts";

/** Sets the scene, and gives the step that a crash may cut off. A sender repeats that step until it is answered. */
type Journey = (gateway: Gateway) => Promise<{ act(): Promise<unknown>; receivers; check(): unknown }>;

const distinct = (receiver, name = "webhook-id") => [...new Set(receiver.requests.map(({ headers }) => headers[name]))];

const JOURNEYS: Record<string, Journey> = {
  async "ingest, delivery and a retry"(gateway) {
    const { source, receiver } = await gateway.wire({
      connection: retries(2, 1000),
      respond: ({ headers }) => (headers["x-hookrail-attempt"] === "1" ? 500 : 200),
    });
    const body = crypto.getRandomValues(Buffer.alloc(10_000));
    let id: string;
    return {
      receivers: [receiver],
      async act() {
        id ??= await gateway.send(source, body);
        await expect.poll(async () => (await gateway.attempts(id)).length).toBeGreaterThan(0);
      },
      async check() {
        expect((await gateway.attempts(id)).map(({ status }) => status)).toEqual(["failed", "succeeded"]);
        expect(receiver.requests.every((request) => request.body.equals(body))).toBe(true);
      },
    };
  },

  async dedupe(gateway) {
    const { source, receiver } = await gateway.wire({ source: { dedupe: { window: 86_400 } } });
    return {
      receivers: [receiver],
      async act() {
        await gateway.send(source, "same");
        await gateway.send(source, "same");
      },
      check: () => expect(distinct(receiver)).toHaveLength(1),
    };
  },

  async "release of a held backlog"(gateway) {
    const { source, connection, receiver } = await gateway.wire({ connection: { status: "paused" } });
    for (const n of range(2)) await gateway.send(source, String(n));
    await expect.poll(async () => (await gateway.items()).filter(({ parkedIn }) => parkedIn)).toHaveLength(2);
    return {
      receivers: [receiver],
      act: () => gateway.setStatus(connection, "active"),
      check: () => expect(receiver.texts().join("")).toMatch(/^0+1+$/),
    };
  },

  async "an ordered, rate-limited connection"(gateway) {
    const { source, receiver } = await gateway.wire({ connection: { ordering: {} }, destination: { rate_limit: 100 } });
    const acknowledged = [];
    return {
      receivers: [receiver],
      async act() {
        while (acknowledged.length < 2) acknowledged.push(await gateway.send(source));
      },
      check() {
        const arrived = distinct(receiver, "x-hookrail-event-id");
        expect(arrived.filter((id) => acknowledged.includes(id))).toEqual(acknowledged);
      },
    };
  },

  async "release from quarantine"(gateway) {
    const { source, receiver } = await gateway.wire({ source: { verification_secret: "s", verification_header: "X" } });
    await gateway.ingest(source);
    await gateway.patch(`/sources/${source.id}`, { verification_secret: null });
    const [{ id }] = await gateway.all(`/quarantined_webhooks?source_id=${source.id}`);
    return {
      receivers: [receiver],
      act: async () =>
        expect([201, 404]).toContain((await gateway.call("POST", `/quarantined_webhooks/${id}/release`)).status),
      async check() {
        expect(await gateway.all(`/events?source_id=${source.id}`)).toHaveLength(1);
        expect(distinct(receiver)).toHaveLength(1);
      },
    };
  },

  async "fan-out"(gateway) {
    const source = await gateway.source({ event_types: ["a"] });
    const receivers = [await startReceiver(), await startReceiver()];
    for (const { url } of receivers) await gateway.connect(source, await gateway.destination(url));
    return {
      receivers,
      act: () => gateway.post(`/sources/${source.id}/events`, { type: "a", data: 1 }, { "idempotency-key": "k" }),
      async check() {
        expect(await gateway.all(`/events?source_id=${source.id}`)).toMatchObject([{ status: "delivered" }]);
        for (const receiver of receivers) expect(distinct(receiver)).toHaveLength(1);
      },
    };
  },
};

/** Names a call by who makes it and on what, and by how many like it came before. */
function namer() {
  const counts = new Map<string, number>();
  return ({ user, command, input }) => {
    const key = input.Item ?? input.Key;
    const name = `${user} ${command} ${key?.kind?.S ?? key?.pk?.S.split("#")[1].replace(/_.*/, "") ?? ""}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name} ${counts.get(name)}`;
  };
}

/** Gives the names of the calls that were made. */
async function run(journey: Journey, crash?: { at: string; when: string }) {
  const gateway = await startGateway();
  const { act, receivers, check } = await journey(gateway);
  const nameOf = namer();
  const calls = [];
  const died = Promise.withResolvers();
  let isDead = false;
  const hang = () => new Promise(() => {});
  gateway.interceptors.push(async (call, proceed) => {
    // The recurring chores get nothing to do, so that every call counted here is the journey's.
    if (call.input.IndexName) return { Items: [] };
    if (call.user === "host" || call.command === "GetQueueAttributes") return proceed();
    if (isDead) return hang();
    const name = nameOf(call);
    calls.push(name);
    if (name !== crash?.at) return proceed();
    if (crash.when === "after") await proceed().catch(() => "a refused write has happened too");
    isDead = true;
    died.resolve();
    return hang();
  });

  const isAtRest = async () => !(await gateway.items()).some((item) => isWork(item) && !item.nextAttemptAt);
  const acting = act().then(() => true);
  const finished = acting.then(() => expect.poll(async () => isDead || (await isAtRest())).toBe(true));
  await Promise.race([died.promise, finished]);
  const wasAnswered = await Promise.race([acting, false]);
  finished.catch(() => "cut off");

  let unrecorded = [];
  if (isDead) {
    // The queues outlive the crash. An attempt that began before the jump would lose its lease, and be repeated.
    const jumped = Promise.withResolvers();
    await gateway.restart(() => {
      gateway.interceptors[0] = ({ user }, proceed) =>
        user === "host" ? proceed() : jumped.promise.then(() => proceed());
    });
    unrecorded = (await gateway.items()).filter(({ status }) => status === "delivering").map(({ eventId }) => eventId);
    gateway.clock.advance(90_000);
    jumped.resolve();
    if (!wasAnswered) await act();
  } else {
    gateway.interceptors.pop();
  }
  await drain(gateway);
  await check();
  await gateway.stop();

  for (const { requests } of receivers) {
    const attempts = Object.groupBy(
      requests,
      ({ headers }) => `${headers["webhook-id"]} ${headers["x-hookrail-attempt"]}`,
    );
    const repeated = Object.values(attempts).flatMap((same) => same.slice(1));
    expect(unrecorded).toEqual(expect.arrayContaining(repeated.map(({ headers }) => headers["x-hookrail-event-id"])));
  }
  return { calls, isDead };
}

/** Waits until nothing is left to do, skipping ahead whenever all that is left is a retry. */
async function drain(gateway: Gateway) {
  await expect
    .poll(async () => {
      const work = (await gateway.items()).filter(isWork);
      const onlyRetries = work.every((item) => item.status === "pending" && item.nextAttemptAt > gateway.clock.now());
      if (onlyRetries) gateway.clock.advanceTo(Math.max(0, ...work.map(({ dueAt }) => dueAt + 1)));
      return work;
    })
    .toEqual([]);
}

test.for(Object.keys(JOURNEYS))(
  "%s loses nothing, sticks nowhere and repeats only what went unrecorded",
  { timeout: 900_000 },
  async (name) => {
    const { calls } = await run(JOURNEYS[name]);
    // Dying before or after a read leaves the same state.
    const moments = (at: string) => (/Get|Query/.test(at) ? ["before"] : ["before", "after"]);
    const points = calls.flatMap((at) => moments(at).map((when) => ({ at, when })));
    const crashAt = (point) =>
      run(JOURNEYS[name], point).catch((cause) => {
        throw new Error(`After dying ${point.when} ${point.at}`, { cause });
      });
    const runs = await pMap(points, crashAt, { concurrency: 3 });
    // Batching varies a little from run to run, so the last of a kind of call may not come round.
    expect(runs.filter(({ isDead }) => isDead).length).toBeGreaterThan(Math.max(10, runs.length * 0.7));
  },
);
