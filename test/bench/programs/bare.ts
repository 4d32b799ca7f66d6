/**
 * The least that a durable gateway can do: put, send, receive, get, POST, put, delete. It has the local host's
 * emulators, clients and poller, and does no verifying, routing, signing, compressing, logging or counting.
 */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DynamoDBClient, GetItemCommand, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { request } from "undici";
import { localClients } from "../../../lib/local/access.ts";
import { LOOPBACK, listen } from "../../../lib/local/listen.ts";
import { poll } from "../../../lib/local/poller.ts";
import { startServices } from "../../../lib/local/services.ts";
import { serve } from "../rig/program.ts";

const { dataDir, receiverUrl } = JSON.parse(process.argv[2]);
const { access, settings } = await startServices(dataDir);
const dynamodb = localClients(access)("dynamodb", DynamoDBClient);
const sqs = localClients(access)("sqs", SQSClient, { useQueueUrlAsEndpoint: false });
const [TableName, queue] = [settings.tableName, settings.queues.deliveries];

const key = (id: string, sk: string) => ({ pk: { S: id }, sk: { S: sk } });

const server = createServer(async (incoming, response) => {
  const id = randomUUID();
  const body = { B: await buffer(incoming) };
  const Item = { ...key(id, "event"), body, delivery: { S: incoming.headers["x-github-delivery"] } };
  await dynamodb.send(new PutItemCommand({ TableName, Item }));
  await sqs.send(new SendMessageCommand({ QueueUrl: queue.url, MessageBody: id }));
  response.end(JSON.stringify({ id }));
});

async function deliver({ body: id }) {
  const { Item } = await dynamodb.send(new GetItemCommand({ TableName, Key: key(id, "event"), ConsistentRead: true }));
  const headers = { "content-type": "application/json", "x-github-delivery": Item.delivery.S };
  const reply = await request(receiverUrl, { method: "POST", headers, body: Item.body.B });
  await reply.body.dump();
  const attempt = { ...key(id, "attempt"), status: { N: String(reply.statusCode) } };
  await dynamodb.send(new PutItemCommand({ TableName, Item: attempt }));
}

void poll({
  sqs,
  queue,
  spec: { batchSize: 10, maxConcurrency: Number.POSITIVE_INFINITY },
  invoke: async (_worker, { Records }) => void (await Promise.all(Records.map(deliver))),
  stopping: new AbortController().signal,
  onError(error) {
    throw error;
  },
});

serve({ url: `http://${LOOPBACK}:${(await listen(server)).port}` });
