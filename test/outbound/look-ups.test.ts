import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { inParallel, retries } from "../support/samples.ts";

/** A destination with a name, which `resolver.answer` resolves. */
async function named(options = {}) {
  const resolver = { answer: async () => ["127.0.0.1"] };
  const gateway = await startGateway({ ...options, resolveHost: () => resolver.answer() });
  const [source, receiver] = [await gateway.source(), await startReceiver()];
  const destination = await gateway.destination(`http://hooks.test:${receiver.port}`, { timeout_seconds: 1 });
  return { gateway, resolver, source, connection: await gateway.connect(source, destination, retries(1)) };
}

test("a name that hangs is looked up once, however many attempts wait for it", async () => {
  const { gateway, resolver, source } = await named();
  const hanging = Promise.withResolvers<string[]>();
  let lookUps = 0;
  resolver.answer = () => {
    lookUps++;
    return hanging.promise;
  };
  const ids = await inParallel(4, () => gateway.send(source));
  for (const id of ids) await gateway.delivery(id, { status: "dead" });
  expect(lookUps).toBe(1);

  hanging.resolve([]);
  await gateway.delivery(await gateway.send(source), { status: "dead" });
  expect(lookUps).toBe(2);
});

test("running out of descriptors is a fault of ours, and costs the destination nothing", async () => {
  const { gateway, resolver, source, connection } = await named({ expectFaults: true });
  resolver.answer = () => Promise.reject(Object.assign(new Error("Too many open files"), { code: "EMFILE" }));
  await gateway.delivery(await gateway.send(source), { status: "errored", attempts: 0 });
  expect((await gateway.get(`/connections/${connection.id}`)).connection.consecutive_failures).toBe(0);
});
