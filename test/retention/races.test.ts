import pMap from "p-map";
import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../functions/core/platform/clock.ts";
import { startWithJobsByHand } from "../metrics/jobs-by-hand.ts";
import { metricsOf } from "../metrics/recount.ts";
import { logPartitionReadBy, readsLaterPartition, writesDelivery, writesTally } from "../support/inspector.ts";
import { holding } from "../support/interceptors.ts";
import { inParallel } from "../support/samples.ts";
import { deletes, eventIds, objects, quarantine, sendElaborate, sendHeld } from "./stored.ts";

/** `seed` runs eight days before a job with a window of seven is started. */
async function aboutToPrune<T>(seed: (gateway) => Promise<T>, options = {}) {
  const world = await startWithJobsByHand(options);
  const { gateway, project, jobs, rollUpAll } = world;
  await gateway.patch("/retention", { days: 7 });
  const seeded = await seed(gateway);
  await rollUpAll();
  gateway.clock.advance(8 * DAY);
  await jobs().startPruning();
  const numbers = async () => {
    const { events_received, delivered, failed, pending, connections, destinations } = await metricsOf(gateway);
    return { events_received, delivered, failed, pending, connections, destinations };
  };
  const counted = await numbers();
  return {
    ...world,
    seeded,
    /** Has the slices of these events counted again, which must change nothing. */
    async expectSameRecount(ids: string[]) {
      for (const id of ids) await project.slices.mark(id);
      await rollUpAll();
      expect(await numbers()).toEqual(counted);
    },
  };
}

const PAGE = 20;
const PAGED = { pageSizes: { pruneEvents: PAGE } };

/** More events than one page holds. */
async function sendMany(gateway) {
  const source = await gateway.source();
  return (await inParallel(PAGE + 5, () => gateway.send(source))).sort();
}

test("after a crash before or after any AWS call, metrics are exact, and the job then leaves nothing behind", async () => {
  const { gateway, project, jobs, seeded, expectSameRecount } = await aboutToPrune(
    async (gateway) => {
      await quarantine(gateway);
      return [(await sendElaborate(gateway)).id, (await sendHeld(gateway)).id];
    },
    { expectFaults: true },
  );
  const { table, bucket } = project.runtime;
  const items = await gateway.stored.history();
  const blobs = await pMap(await objects(gateway), async (name) => [name, await bucket.load(name)]);
  const [pruned, spared] = seeded;

  // An odd step meets moments both before and after a call.
  const step = process.env.FAULT_POINTS === "all" ? 1 : 7;
  let crashes = 0;
  for (let hasCrashed = true; hasCrashed; crashes += step) {
    await Promise.all([
      ...items.map((item) => table.put(item)),
      ...blobs.map(([name, bytes]) => bucket.store(name, bytes)),
    ]);
    hasCrashed = false;
    let moment = 0;
    const mayCrash = () => {
      hasCrashed ||= moment++ === crashes;
      if (hasCrashed) throw new Error("crash");
    };
    const open = [];
    await jobs((call, proceed) => {
      if (call.service === "secretsmanager" || readsLaterPartition(call)) return proceed();
      mayCrash();
      const reply = proceed();
      open.push(reply);
      return reply.finally(mayCrash);
    }).work();
    await Promise.allSettled(open);
    await expectSameRecount(seeded);

    gateway.clock.advance(MINUTE);
    await jobs().work();
    await expectSameRecount(seeded);
    const { text, quarantined, pruningMarks, pruningJobs } = gateway.stored;
    expect(await text(), `moment ${crashes}`).not.toContain(pruned);
    expect([...(await quarantined()), ...(await pruningMarks())], `moment ${crashes}`).toEqual([]);
    expect(await pruningJobs()).toMatchObject([{ state: "done" }]);
    expect(await objects(gateway)).toEqual([expect.stringContaining(spared)]);
  }
  expect(crashes).toBeGreaterThan(50);
  expect(await gateway.stored.deliveries()).toMatchObject([{ eventId: spared }]);
}, 600_000);

test("a replay that is written before the pruner reads spares its event", async () => {
  const { gateway, jobs, seeded } = await aboutToPrune(sendElaborate);
  const answer = Promise.withResolvers();
  seeded.receiver.respond = () => answer.promise;
  expect(await gateway.post("/events/bulk_replay", { connection_id: seeded.connection.id })).toMatchObject({
    enqueued: 1,
  });
  await jobs().work();
  answer.resolve(200);
  await gateway.delivery(seeded.id, { status: "succeeded", attempts: 3 });
});

test.each([
  ["its old connection", "before", false],
  ["its old connection", "after", false],
  ["a new connection", "before", true],
  ["a new connection", "after", true],
])("a replay to %s that lands after the pruner's read and %s its deletes is withdrawn", async (_, when, isNew) => {
  const { gateway, jobs, seeded, expectSameRecount } = await aboutToPrune(sendElaborate);
  const { id, source, receiver } = seeded;
  const connection = isNew ? await gateway.connect(source, await gateway.destination(receiver.url)) : seeded.connection;
  const [replayWrite, deletion] = [holding(writesDelivery), holding(deletes)];
  gateway.interceptors.push(replayWrite.interceptor);
  const replay = gateway.post("/events/bulk_replay", { connection_id: connection.id });
  await replayWrite.reached;
  const pruning = jobs(deletion.interceptor).work();
  await deletion.reached;

  const steps = [
    { release: replayWrite.release, end: replay },
    { release: deletion.release, end: pruning },
  ];
  for (const { release, end } of when === "before" ? steps : steps.toReversed()) {
    release();
    await end;
  }
  expect(await replay).toMatchObject({ enqueued: 0 });
  expect(receiver.requests).toHaveLength(2);
  await expectSameRecount([id]);
  expect(await gateway.stored.text()).not.toContain(id);
});

test("lengthening the window stops a running job after its page, which is finished even across a crash", async () => {
  const { gateway, jobs, seeded, expectSameRecount } = await aboutToPrune(sendMany, {
    ...PAGED,
    expectFaults: true,
  });
  await jobs((call, proceed) => (deletes(call) ? Promise.reject(new Error("crash")) : proceed())).work();
  await gateway.patch("/retention", { days: 30 });
  gateway.clock.advance(DAY);
  await jobs().startPruning();
  await jobs().work();
  expect(await eventIds(gateway)).toEqual(seeded.slice(PAGE));
  expect(await gateway.stored.pruningMarks()).toEqual([]);
  await expectSameRecount(seeded);
});

test("a worker that wakes after another has done its page and the next counts nothing twice", async () => {
  const { gateway, jobs, seeded, expectSameRecount } = await aboutToPrune(sendMany, PAGED);
  const hold = holding(writesTally("slice"));
  const overtaken = jobs(hold.interceptor).work();
  await hold.reached;
  gateway.clock.advance(MINUTE);
  await expect.poll(async () => (await jobs().work()) && eventIds(gateway)).toEqual([]);
  hold.release();
  await overtaken;
  await expectSameRecount(seeded);
});

test("a recount that began before the pruner froze its slice loses nothing", async () => {
  const { gateway, project, jobs, seeded } = await aboutToPrune(sendElaborate);
  await project.slices.mark(seeded.id);
  const walking = Promise.withResolvers<void>();
  const pruning = walking.promise.then(() => jobs().work());
  await jobs(async (call, proceed) => {
    if (logPartitionReadBy(call)) await Promise.all([walking.resolve(), pruning]);
    return proceed();
  }).rollup();
  expect(await gateway.stored.events()).toEqual([]);
  expect(await metricsOf(gateway)).toMatchObject({ events_received: 1, delivered: 1 });
});
