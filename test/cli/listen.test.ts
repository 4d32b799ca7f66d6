import { once } from "node:events";
import { createServer } from "node:net";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { reservePort } from "../support/port.ts";
import { listenProcess, pointedAt, runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";

async function setUp(respond?) {
  const [gateway, receiver] = await Promise.all([startGateway(), startReceiver(respond)]);
  const source = await gateway.source({ name: "Stripe Events" });
  return { gateway, receiver, source };
}

test("stopped while 50 events arrive and then restarted, it forwards all 50 in order", async () => {
  const { gateway, receiver, source } = await setUp();
  const first = await listenProcess(gateway, [" stripe EVENTS", `localhost:${receiver.port}/hooks?a=1`]);
  expect(await first.kill("SIGINT")).toMatchObject({ code: 0, stderr: "" });

  const bodies = Array.from({ length: 50 }, (_, n) => `{ "n":${n}.0 }\n`);
  const ids = [];
  for (const body of bodies) ids.push(await gateway.send(source, body));
  expect(await gateway.attempts(ids[0])).toEqual([]);

  const second = await listenProcess(gateway, [source.id, `localhost:${receiver.port}/hooks?a=1`, "--json"]);
  await gateway.delivery(ids[49], { status: "succeeded" });
  expect(receiver.texts()).toEqual(bodies);
  expect(await gateway.attempts(ids[0])).toMatchObject([{ status: "succeeded", response_status: 200 }]);

  const [listener, ...others] = await gateway.all("/destinations");
  expect(others).toEqual([]);
  const { signing_secret } = await gateway.get(`/destinations/${listener.id}/secret`);
  const { url, headers, text } = receiver.requests[7];
  expect(url).toBe("/hooks?a=1");
  expect(new Webhook(signing_secret).verify(text, headers)).toEqual({ n: 7 });

  const lines = (await second.kill("SIGTERM")).stdout.trim().split("\n");
  expect(lines.slice(1).map((line) => JSON.parse(line).event_id)).toEqual(ids);
  await gateway.settled();
});

test("a local server that is down uses no attempt, is mentioned once, and gets its events when it is back", async () => {
  const { gateway, receiver, source } = await setUp();
  await once(receiver.server.close(), "close");
  await reservePort(receiver.port);
  const listener = await listenProcess(gateway, [source.id, String(receiver.port)]);
  const ids = [await gateway.send(source, "1"), await gateway.send(source, "2")];
  await expect.poll(() => listener.output.stdout).toContain("is not answering (ECONNREFUSED)");
  await gateway.delivery(ids[0], { status: "pending", attempts: 0 });

  receiver.server.listen(receiver.port, "127.0.0.1");
  await gateway.delivery(ids[1], { status: "succeeded" });
  expect(receiver.texts()).toEqual(["1", "2"]);
  expect(await gateway.attempts(ids[0])).toHaveLength(1);
  expect(listener.output.stdout.match(/\d is (not answering|back)/g)).toHaveLength(2);
});

test("a port that accepts and closes, as a stopped container's does, uses no attempt either", async () => {
  const { gateway, source } = await setUp();
  let connections = 0;
  const proxy = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  await listenProcess(gateway, [source.id, `127.0.0.1:${proxy.address().port}`]);
  const id = await gateway.send(source);
  await expect.poll(() => connections).toBeGreaterThan(5);
  await gateway.delivery(id, { status: "pending", attempts: 0 });
});

test("an error, a hang and a crash are one attempt each, and the line goes on", async () => {
  const { gateway, receiver, source } = await setUp(({ text }, response) => {
    if (text === "error") response.writeHead(500).end("no \u001b[2J\u009b\u202ejoy");
    if (text === "crash") response.destroy();
    return text === "fine" ? 204 : undefined;
  });
  const listener = await listenProcess(gateway, [source.id, receiver.url, "--timeout", "3"]);
  const ids = [];
  for (const body of ["error", "hang", "crash", "fine"]) ids.push(await gateway.send(source, body));
  const { connection_id } = await gateway.delivery(ids[3], { status: "succeeded" });

  expect(await Promise.all(ids.slice(0, 3).map(gateway.attempts))).toMatchObject([
    [{ status: "dead", error_code: "http_error", response_status: 500, response_body: "no \u001b[2J\u009b\u202ejoy" }],
    [{ status: "dead", error_code: "timeout" }],
    [{ status: "dead", error_code: "connection_failed" }],
  ]);
  expect(listener.output.stdout).toContain("no \\u001b[2J\\u009b\\u202ejoy");

  receiver.respond = () => 200;
  await gateway.post(`/events/${ids[0]}/retries`, { connection_id });
  await gateway.delivery(ids[0], { status: "succeeded", attempts: 2 });
});

test("it outlives the gateway, and reports a result that came while the gateway was away", async () => {
  const reply = Promise.withResolvers();
  const [gateway, receiver] = await Promise.all([
    startGateway({ port: await reservePort() }),
    startReceiver(() => reply.promise),
  ]);
  const source = await gateway.source();
  const listener = await listenProcess(gateway, [source.id, receiver.url]);
  const first = await gateway.send(source, "1");
  await receiver.received(1);

  await gateway.restart(async () => {
    reply.resolve(200);
    await expect.poll(() => listener.output.stdout).toContain("Trying again");
  });
  await gateway.delivery(await gateway.send(source, "2"), { status: "succeeded" });
  expect(await gateway.attempts(first)).toMatchObject([{ status: "succeeded" }]);
  expect(listener.output.stdout).toContain("The gateway is back.");
});

test("the largest body arrives whole, and a listener that is deleted registers again until its source goes", async () => {
  const { gateway, receiver, source } = await setUp();
  const listener = await listenProcess(gateway, [source.id, receiver.url]);
  const body = Buffer.alloc(4 * 1024 * 1024, Buffer.from([0, 0xff, 0x22]));
  const id = await gateway.send(source, body, { method: "DELETE", headers: { "content-type": "image/png" } });
  await gateway.delivery(id, { status: "succeeded" });
  expect(receiver.requests[0].method).toBe("DELETE");
  expect(receiver.requests[0].body.equals(body)).toBe(true);

  await gateway.delete(`/destinations/${(await gateway.all("/destinations"))[0].id}`);
  await expect.poll(() => listener.output.stdout.match(/Listening to/g)).toHaveLength(2);
  await gateway.delete(`/sources/${source.id}`);
  expect(await listener.exited).toMatchObject({ code: 1, stderr: expect.stringContaining("source not found") });
});

test("Ctrl-C during a request, and a TLS mistake, leave the event waiting with no attempt used", async () => {
  const { gateway, receiver, source } = await setUp(() => undefined);
  const listener = await listenProcess(gateway, [source.id, receiver.url]);
  const id = await gateway.send(source);
  await receiver.received(1);
  expect((await listener.kill("SIGINT")).code).toBe(0);
  await gateway.delivery(id, { status: "pending", attempts: 0 });

  const overTls = runCommand(["listen", source.id, `https://127.0.0.1:${receiver.port}`], pointedAt(gateway));
  expect(await overTls.exited).toMatchObject({ code: 1, stderr: expect.stringContaining("TLS handshake") });
  await gateway.delivery(id, { status: "pending", attempts: 0 });
});
