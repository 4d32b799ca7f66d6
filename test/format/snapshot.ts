/** What the scripts that make samples share: reading all that a gateway has stored and answers, and writing the file. */
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DynamoDBClient, paginateScan } from "@aws-sdk/client-dynamodb";
import type { Gateway } from "../support/gateway.ts";

/** Keeps the API's replies for the main lists, for every event and for `morePaths`, and a digest of every body. */
export async function snapshot(gateway: Gateway, morePaths: string[]) {
  const events = await gateway.all("/events");
  const quarantined = await gateway.all("/quarantined_webhooks");
  const replies = {};
  for (const path of [
    ...["sources", "destinations", "connections", "events", "quarantined_webhooks"].map((name) => `${name}?limit=100`),
    ...morePaths,
    ...events.flatMap(({ id }) => [`events/${id}`, `events/${id}/attempts`]),
  ]) {
    replies[`/${path}`] = await gateway.get(`/${path}`);
  }
  const digests = {};
  for (const path of [
    ...events.map(({ id }) => `/events/${id}/body`),
    ...quarantined.map(({ id }) => `/quarantined_webhooks/${id}/body`),
  ]) {
    digests[path] = hash("sha256", (await gateway.download(path)).bytes);
  }

  const pages = paginateScan({ client: gateway.aws("dynamodb", DynamoDBClient) }, { TableName: "hookrail" });
  const { bucket } = gateway.host.runtime;
  const objects = {};
  for (const name of (await bucket.list("")).items) objects[name] = { B: await bucket.load(name) };
  return {
    key: readFileSync(join(gateway.dataDir, "key"), "utf8"),
    savedAt: gateway.clock.now(),
    publicUrl: gateway.url,
    replies,
    digests,
    items: (await Array.fromAsync(pages)).flatMap(({ Items }) => Items),
    objects,
  };
}

export function writeSample(file: string, sample: object) {
  const bytes = (name: string, value) => (name === "B" ? Buffer.from(value).toString("base64") : value);
  writeFileSync(new URL(file, import.meta.url), gzipSync(JSON.stringify(sample, bytes, 1), { level: 9 }));
}
