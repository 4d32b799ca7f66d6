import { expect, test } from "vitest";
import { client } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startProcess } from "../support/process.ts";
import { githubPayloads, HMAC_SOURCE, IS_FULL_SIZE, range, signed } from "../support/samples.ts";

test("after kill -9 under load, a restart delivers every acknowledged event unchanged", {
  timeout: 240_000,
}, async () => {
  const dataDir = temporaryFolder();
  let running = await startProcess(dataDir);
  const api = client(() => running.url);
  const { source, receiver } = await api.wire({ source: HMAC_SOURCE });
  const payloads = githubPayloads();
  const acknowledged = new Map<string, string>();

  const senders = range(16).map(async (sender) => {
    for (const n of range(500)) {
      const { body } = payloads[(sender * 31 + n) % payloads.length];
      const reply = await api.ingest(source, body, { headers: signed(body) }).catch(() => undefined);
      if (!reply) return;
      if (reply.status === 200) acknowledged.set(reply.id, body);
    }
  });
  await expect.poll(() => acknowledged.size).toBeGreaterThan(IS_FULL_SIZE ? 400 : 100);
  // Some attempts must be open when the process dies.
  const before = receiver.requests.length;
  receiver.respond = () => "never";
  await receiver.received(before + 1);
  await running.kill("SIGKILL");
  await Promise.all(senders);
  const cutOff = receiver.requests.splice(before);
  receiver.respond = () => 200;

  running = await startProcess(dataDir);
  const arrived = () => new Map(receiver.requests.map((request) => [request.headers["x-hookrail-event-id"], request]));
  const missing = () => [...new Set(acknowledged.keys()).union(new Set(cutOff.map(eventIdOf))).difference(arrived())];
  await expect.poll(missing, { timeout: 180_000, interval: 200 }).toEqual([]);

  const byId = arrived();
  for (const [id, body] of acknowledged) expect(byId.get(id).text === body).toBe(true);
  for (const request of cutOff) {
    expect(byId.get(eventIdOf(request)).headers["webhook-id"]).toBe(request.headers["webhook-id"]);
  }
});

function eventIdOf({ headers }) {
  return headers["x-hookrail-event-id"];
}
