/**
 * Opens the samples of stored data. Each holds the table, the bucket and the key of a gateway that wrote it, with
 * what its API answered. Never edit one: a new format adds files. The `make-` scripts made them.
 */
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { BatchWriteItemCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { expect, onTestFinished, vi } from "vitest";
import { chunks } from "../../functions/core/platform/item.ts";
import { localClients } from "../../lib/local/access.ts";
import { startServices } from "../../lib/local/services.ts";
import { TestClock } from "../support/clock.ts";
import { temporaryFolder } from "../support/folder.ts";
import { type Gateway, type GatewayOptions, startGateway } from "../support/gateway.ts";
import { type Respond, startReceiver } from "../support/receiver.ts";

export const RECEIVER_URL = "http://receiver.test";

/** Starts a gateway on the sample's data, with the clock frozen at the time when that was saved. */
export async function openSample(name: string, options: GatewayOptions = {}) {
  const file = readFileSync(new URL(name, import.meta.url));
  const bytes = (name: string, value) => (name === "B" ? Buffer.from(value, "base64") : value);
  const saved = JSON.parse(String(name.endsWith(".gz") ? gunzipSync(file) : file), bytes);
  const dataDir = temporaryFolder();
  writeFileSync(join(dataDir, "key"), saved.key);
  const services = await startServices(dataDir);
  const clients = localClients(services.access);
  const [table, bucket] = [clients("dynamodb", DynamoDBClient), clients("s3", S3Client)];
  for (const batch of chunks(saved.items, 25)) {
    const hookrail = batch.map((Item) => ({ PutRequest: { Item } }));
    await table.send(new BatchWriteItemCommand({ RequestItems: { hookrail } }));
  }
  for (const [Key, { B: Body }] of Object.entries(saved.objects)) {
    await bucket.send(new PutObjectCommand({ Bucket: "hookrail", Key, Body }));
  }
  await services.stop();
  const clock = new TestClock(0);
  clock.freeze();
  clock.advanceTo(saved.savedAt);
  const gateway = await startGateway({ dataDir, apiKey: undefined, publicUrl: saved.publicUrl, clock, ...options });
  return { saved, gateway };
}

/** The API answers as it did when the sample was saved, and every body has the same bytes. */
export async function expectAsSaved(gateway: Gateway, { replies, digests = {} }) {
  for (const [path, reply] of Object.entries(replies)) expect(await gateway.get(path), path).toMatchObject(reply);
  for (const [path, digest] of Object.entries(digests)) {
    expect(hash("sha256", (await gateway.download(path)).bytes), path).toBe(digest);
  }
}

/**
 * A receiver that answers at RECEIVER_URL. A sample's URLs are encrypted, so they cannot be given a free port, and
 * moving its connections would change the very work that is under test. So the socket is sent to that port instead.
 */
export async function startSampleReceiver(respond?: Respond) {
  const receiver = await startReceiver(respond);
  const { hostname } = new URL(RECEIVER_URL);
  const { connect } = net.Socket.prototype;
  const spy = vi.spyOn(net.Socket.prototype, "connect").mockImplementation(function (...args) {
    const [options] = args.flat();
    if (options.host === hostname) options.port = receiver.port;
    return connect.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
  return { receiver, resolveHost: async (name: string) => (name === hostname ? ["127.0.0.1"] : []) };
}

/** A data folder as release 0.1.0 left it after `kill -9`, with what it holds and a clock at that time. */
export function killedFolder() {
  const dataDir = temporaryFolder();
  execFileSync("tar", ["-xzf", fileURLToPath(new URL("v1-folder.tar.gz", import.meta.url)), "-C", dataDir]);
  const expected = JSON.parse(readFileSync(join(dataDir, "expected.json"), "utf8"));
  return { dataDir, expected, clock: new TestClock(expected.savedAt) };
}
