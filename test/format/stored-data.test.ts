/**
 * Stored data opens, whole, in every later release. Each `v<n>.json` holds the table, the bucket and the key of a
 * gateway that wrote that format, with what its API answered. Never edit one: a new format adds a file.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { expect, test } from "vitest";
import { FORMAT_VERSION } from "../../functions/core/store/item.ts";
import { localClients } from "../../lib/local/access.ts";
import { startServices } from "../../lib/local/services.ts";
import { TestClock } from "../support/clock.ts";
import { temporaryFolder } from "../support/folder.ts";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { range, signed } from "../support/samples.ts";

async function open(version: number) {
  const bytes = (name: string, value) => (name === "B" ? Buffer.from(value, "base64") : value);
  const saved = JSON.parse(readFileSync(new URL(`v${version}.json`, import.meta.url), "utf8"), bytes);
  const dataDir = temporaryFolder();
  writeFileSync(join(dataDir, "key"), saved.key);
  const services = await startServices(dataDir);
  const [table, bucket] = [DynamoDBClient, S3Client].map((Client, index) =>
    localClients(services.access)(index === 0 ? "dynamodb" : "s3", Client),
  );
  for (const Item of saved.items) await table.send(new PutItemCommand({ TableName: "hookrail", Item }));
  for (const [Key, { B: Body }] of Object.entries(saved.objects)) {
    await bucket.send(new PutObjectCommand({ Bucket: "hookrail", Key, Body }));
  }
  await services.stop();
  const options = { dataDir, apiKey: undefined, publicUrl: saved.publicUrl, clock: new TestClock(saved.savedAt) };
  return { saved, gateway: await startGateway(options) };
}

test.each(range(FORMAT_VERSION).map((n) => n + 1))(
  "format %i reads as it did, and its work goes on",
  async (version) => {
    const { saved, gateway } = await open(version);
    for (const [path, reply] of Object.entries(saved.replies))
      expect(await gateway.get(path), path).toMatchObject(reply);
    expect((await gateway.as({ cookie: saved.cookie }).get("/session")).session).toMatchObject(saved.session);

    const named = async (kind: string, name: string) => (await gateway.all(`/${kind}?name=${name}`))[0];
    const [source, connection] = [await named("sources", "Orders"), await named("connections", "Waiting")];
    const copy = '{"id":1}';
    expect((await gateway.event(await gateway.send(source, copy, { headers: signed(copy) }))).duplicate).toBe(true);

    const receiver = await startReceiver();
    const { id } = await gateway.destination(receiver.url);
    await gateway.patch(`/connections/${connection.id}`, { destination_id: id, status: "active" });
    await receiver.received(saved.waiting.length);
    expect(receiver.texts()).toEqual(saved.waiting);
  },
);

test("an item of a newer format is refused, and never misread", async () => {
  const gateway = await startGateway({ expectFaults: true });
  const { id } = await gateway.source();
  gateway.interceptors.push(async (_call, proceed) => {
    const output = await proceed();
    for (const item of output.Responses?.hookrail ?? []) if (item.id?.S === id) item.v.N = String(FORMAT_VERSION + 1);
    return output;
  });
  expect((await gateway.call("GET", `/sources/${id}`)).status).toBe(503);
  expect(String(gateway.logs.find(({ level }) => level === "error").error)).toContain("newer Hookrail");
});
