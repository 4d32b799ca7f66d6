/**
 * What a feature's work needs. A bare HTTP server does it on the same emulators, under the same stopwatch: it reads one
 * item for the caller's credential, reads the other items with one query, writes each item with a call of its own, and
 * sends the requests. It checks, decrypts and records nothing.
 */
import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import pMap from "p-map";
import { request } from "undici";
import { LOOPBACK, listen } from "../../../lib/local/listen.ts";
import { range } from "../../support/samples.ts";
import { startDeployment } from "../rig/deployment.ts";
import { startReceiver } from "./receiver.ts";
import { attachStopwatch } from "./stopwatch.ts";

export interface Needs {
  /** The items that it returns. A filter that has no index must read all that it looks through. */
  reads?: number;
  /** The items that it makes, changes or deletes. */
  writes?: number;
  /** Requests to destinations. */
  sends?: number;
  /** The size of a body that it takes in, stores, and sends or gives back. */
  bytes?: number;
  /** Its result is promised in order, so each write and request waits for the one before. */
  inOrder?: boolean;
  /** The CPU time of a bare process, for a feature that has to start one. */
  processMs?: number;
}

const AT_ONCE = 25;

/** An event takes about 1,300 bytes, and a delivery or a connection about half of that. */
const ITEM_BYTES = 1000;

export type Floor = Awaited<ReturnType<typeof startFloor>>;

export async function startFloor() {
  const cleanUp = new AsyncDisposableStack();
  const deployment = cleanUp.use(await startDeployment());
  const receiver = cleanUp.use(await startReceiver());
  const { table, bucket } = deployment.runtime;
  const stopwatch = attachStopwatch(deployment);
  const data = randomBytes(ITEM_BYTES);
  const item = (pk: string, index: number) => ({ pk, sk: String(index).padStart(8, "0"), kind: "pointer", data });

  async function work({ reads = 0, writes = 0, sends = 0, inOrder }: Needs, body: Buffer) {
    const pace = { concurrency: inOrder ? 1 : AT_ONCE };
    await table.get(item("stored", 0));
    const found = reads > 0 ? await Array.fromAsync(table.walk("stored", { to: item("", reads - 1).sk })) : [];
    await bucket.store("body", body);
    await pMap(range(writes), (index) => table.put(item("written", index)), pace);
    const send = async () => (await request(receiver.url, { method: "POST", body })).body.dump();
    await pMap(range(sends), send, pace);
    return JSON.stringify(found.map(({ sk }) => sk));
  }

  const server = createServer(async (incoming, response) => {
    response.end(await work(JSON.parse(incoming.headers.needs), await buffer(incoming)));
  });
  const { port } = cleanUp.adopt(await listen(server), ({ stop }) => stop());

  let stored = 0;
  async function measure(needs: Needs) {
    const { reads = 0, bytes = 0 } = needs;
    await table.putAll(range(Math.max(0, reads - stored)).map((index) => item("stored", stored + index)));
    stored = Math.max(stored, reads);
    const init = { method: "POST", headers: { needs: JSON.stringify(needs) }, body: randomBytes(bytes) };
    const call = async () => (await fetch(`http://${LOOPBACK}:${port}`, init)).json();
    return (await stopwatch(call, { canRepeat: true })).ms;
  }

  const known = new Map<string, number>();
  return {
    async ms({ processMs = 0, ...needs }: Needs) {
      if (Object.keys(needs).length === 0) return processMs;
      const name = JSON.stringify(needs);
      if (!known.has(name)) known.set(name, await measure(needs));
      return processMs + known.get(name);
    },
    [Symbol.asyncDispose]: () => cleanUp.disposeAsync(),
  };
}
