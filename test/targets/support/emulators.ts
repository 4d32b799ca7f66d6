/** What stands in for each service: fauxqs and kinesalite, and mocks written from the services' models. All on loopback. */
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import * as kinesis from "@aws-sdk/client-kinesis";
import * as s3 from "@aws-sdk/client-s3";
import * as sns from "@aws-sdk/client-sns";
import * as sqs from "@aws-sdk/client-sqs";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { buildApp } from "fauxqs";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../../lib/local/listen.ts";
import { type Received, type Respond, startReceiver } from "../../support/receiver.ts";

export const KEYS = { access_key_id: "AKIAOFTHETESTSONLY00", secret_access_key: "a-secret-key/that+must/stay/unseen" };

export const arnOf = (service: string, resource: string) => `arn:aws:${service}:us-east-1:000000000000:${resource}`;

const configFor = (endpoint: string) => ({
  endpoint,
  region: "us-east-1",
  credentials: { accessKeyId: "consumer", secretAccessKey: "consumer" },
  requestHandler: new NodeHttpHandler(),
  defaultsMode: "standard",
  forcePathStyle: true,
  useQueueUrlAsEndpoint: false,
});

export function answer(response, status: number, body: unknown, headers = {}) {
  const isXml = typeof body === "string";
  response.writeHead(status, {
    "content-type": isXml ? "text/xml" : "application/json",
    "x-amzn-requestid": "r-1",
    ...headers,
  });
  response.end(isXml ? body : JSON.stringify(body));
}

/** Each service's error, in its own protocol. */
export const ERRORS = {
  json: (status, code, message) => (_request, response) => answer(response, status, { __type: code, message }),
  sns: (status, code, message) => (_request, response) =>
    answer(
      response,
      status,
      `<ErrorResponse><Error><Type>Sender</Type><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`,
    ),
  s3:
    (status, code, message, headers = {}) =>
    (_request, response) =>
      answer(response, status, `<Error><Code>${code}</Code><Message>${message}</Message></Error>`, headers),
  lambda: (status, code, message) => (_request, response) =>
    answer(response, status, { Type: "User", message }, { "x-amzn-errortype": code }),
};

/** Passes a request on to an emulator. */
function relayTo(url: string): Respond {
  return async ({ method, url: path, headers: { host, connection, ...headers }, body }, response) => {
    const reply = await fetch(url + path, { method, headers, body: body.length > 0 ? body : undefined });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.bytes());
  };
}

/**
 * `front` is what the gateway talks to: assign its `respond` to make the target misbehave, and `accept` to heal it.
 * `consume` gives all that a consumer has read so far, in order, each with its `body`.
 */
async function target(
  type: string,
  arn: string,
  accept: Respond,
  throttle: Respond,
  consume: () => unknown[] | Promise<unknown[]>,
) {
  const front = await startReceiver(accept);
  const fields = { name: type, arn, aws: { ...KEYS, endpoint: `http://127.0.0.1:${front.port}` } };
  return { type, fields, front, accept, throttle, consume };
}

/** A second fauxqs, apart from the gateway's own. */
export async function startFauxqs() {
  const app = buildApp({ logger: false });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });
  const config = configFor(url);
  const [queues, topics, buckets] = [new sqs.SQSClient(config), new sns.SNSClient(config), new s3.S3Client(config)];
  onTestFinished(() => {
    app.server.closeAllConnections();
    return app.close();
  });

  async function newQueue(QueueName: string, attributes = {}) {
    const Attributes = { ...(QueueName.endsWith(".fifo") && { FifoQueue: "true" }), ...attributes };
    const { QueueUrl } = await queues.send(new sqs.CreateQueueCommand({ QueueName, Attributes }));
    const read = [];
    const all = { QueueUrl, MessageAttributeNames: ["All"], MessageSystemAttributeNames: ["All"] };
    return async function consume() {
      const { Messages: [message] = [] } = await queues.send(new sqs.ReceiveMessageCommand(all));
      if (!message) return read;
      await queues.send(new sqs.DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
      const labels = Object.fromEntries(
        Object.entries(message.MessageAttributes).map(([name, each]) => [name, each.StringValue]),
      );
      const body = Buffer.from(
        labels.encoding === "empty" ? "" : message.Body,
        labels.encoding === "base64" ? "base64" : "utf8",
      );
      read.push({
        body,
        labels,
        group: message.Attributes.MessageGroupId,
        dedupeId: message.Attributes.MessageDeduplicationId,
      });
      return consume();
    };
  }

  return {
    async sqs(name = "orders.fifo", attributes = {}) {
      const throttle = ERRORS.json(400, "com.amazonaws.sqs#RequestThrottled", "Rate exceeded");
      return target("sqs", arnOf("sqs", name), relayTo(url), throttle, await newQueue(name, attributes));
    },

    async sns(Name = "news.fifo") {
      const Attributes = Name.endsWith(".fifo") ? { FifoTopic: "true" } : {};
      const { TopicArn } = await topics.send(new sns.CreateTopicCommand({ Name, Attributes }));
      const consume = await newQueue(`of-${Name}`);
      const subscription = { TopicArn, Protocol: "sqs", Endpoint: arnOf("sqs", `of-${Name}`) };
      await topics.send(new sns.SubscribeCommand({ ...subscription, Attributes: { RawMessageDelivery: "true" } }));
      return target("sns", TopicArn, relayTo(url), ERRORS.sns(429, "Throttled", "Rate exceeded"), consume);
    },

    async s3(Bucket = "archive", folder = "/web hooks") {
      await buckets.send(new s3.CreateBucketCommand({ Bucket }));
      const throttle = ERRORS.s3(503, "SlowDown", "Please reduce your request rate.");
      const made = await target("s3", `arn:aws:s3:::${Bucket}${folder}`, relayTo(url), throttle, async () => {
        const { Contents = [] } = await buckets.send(new s3.ListObjectsV2Command({ Bucket }));
        // A bucket has no order of its own.
        const place = ({ Key }) => made.front.requests.findLastIndex((put) => decodeURI(put.url).includes(Key));
        const objects = Contents.toSorted((a, b) => place(a) - place(b)).map(async ({ Key }) => {
          const { Body, ContentType, Metadata } = await buckets.send(new s3.GetObjectCommand({ Bucket, Key }));
          return {
            key: Key,
            body: Buffer.from(await Body.transformToByteArray()),
            labels: { ...Metadata, "content-type": ContentType },
          };
        });
        return Promise.all(objects);
      });
      return made;
    },
  };
}

async function startKinesis(StreamName = "clicks") {
  const { port, stop } = await listen(createRequire(import.meta.url)("kinesalite")({ createStreamMs: 0 }));
  onTestFinished(stop);
  const url = `http://127.0.0.1:${port}`;
  const client = new kinesis.KinesisClient(configFor(url));
  await client.send(new kinesis.CreateStreamCommand({ StreamName, ShardCount: 1 }));
  const summary = () => client.send(new kinesis.DescribeStreamSummaryCommand({ StreamName }));
  await expect.poll(summary).toMatchObject({ StreamDescriptionSummary: { StreamStatus: "ACTIVE" } });
  const throttle = ERRORS.json(400, "ProvisionedThroughputExceededException", "Rate exceeded for shard");
  return target("kinesis", arnOf("kinesis", `stream/${StreamName}`), relayTo(url), throttle, async () => {
    const start = { StreamName, ShardId: "shardId-000000000000", ShardIteratorType: "TRIM_HORIZON" };
    const { ShardIterator } = await client.send(new kinesis.GetShardIteratorCommand(start));
    const { Records } = await client.send(new kinesis.GetRecordsCommand({ ShardIterator }));
    return Records.map(({ Data, PartitionKey }) => ({ body: Buffer.from(Data), group: PartitionKey }));
  });
}

/** As the real one does, it drops an event for a bus that does not exist, and reports a refused entry inside a 200. */
export async function startEventBridge(name = "orders") {
  const arn = arnOf("events", `event-bus/${name}`);
  const read = [];
  const serve =
    (failure?: object): Respond =>
    (request, response) => {
      const { Name, Entries: [entry] = [] } = JSON.parse(request.text);
      if (request.headers["x-amz-target"] === "AWSEvents.DescribeEventBus") {
        if (Name === arn) return answer(response, 200, { Name: name, Arn: arn });
        return ERRORS.json(400, "ResourceNotFoundException", "Event bus does not exist.")(request, response);
      }
      const isValid =
        entry.Source && entry.DetailType?.length <= 128 && JSON.parse(entry.Detail).constructor === Object;
      const refusal = isValid ? failure : { ErrorCode: "InvalidArgument", ErrorMessage: "Parameter is not valid." };
      if (refusal) return answer(response, 200, { FailedEntryCount: 1, Entries: [refusal] });
      const { body, encoding } = JSON.parse(entry.Detail);
      const bytes =
        typeof body === "string" ? Buffer.from(body, encoding) : Buffer.from(/"body":(.*)\}$/s.exec(entry.Detail)[1]);
      if (entry.EventBusName === arn) read.push({ ...entry, body: bytes });
      return answer(response, 200, { FailedEntryCount: 0, Entries: [{ EventId: randomUUID() }] });
    };
  return target(
    "eventbridge",
    arn,
    serve(),
    serve({ ErrorCode: "ThrottlingException", ErrorMessage: "Rate exceeded" }),
    () => read,
  );
}

/** Assign `handler` to change the function. */
export async function startLambda(name = "orders") {
  const arn = arnOf("lambda", `function:${name}`);
  const read = [];
  async function invoke(request: Received, response) {
    if (request.url !== `/2015-03-31/functions/${encodeURIComponent(arn)}/invocations`) {
      return ERRORS.lambda(404, "ResourceNotFoundException", "Function not found")(request, response);
    }
    if (request.headers["x-amz-invocation-type"] === "DryRun") return 204;
    const event = JSON.parse(request.text);
    read.push({ event, body: Buffer.from(event.body ?? "", event.isBase64Encoded ? "base64" : "utf8") });
    response.setHeader("content-type", "application/json").setHeader("x-amz-executed-version", "$LATEST");
    try {
      response.end(JSON.stringify((await made.handler(event)) ?? null));
    } catch ({ name: errorType, message: errorMessage }) {
      answer(response, 200, { errorType, errorMessage }, { "x-amz-function-error": "Unhandled" });
    }
  }
  const throttle = ERRORS.lambda(429, "TooManyRequestsException", "Rate Exceeded.");
  const made = {
    ...(await target("lambda", arn, invoke, throttle, () => read)),
    handler: (_event): unknown => ({ statusCode: 200 }),
  };
  return made;
}

export async function startTargets() {
  const fauxqs = await startFauxqs();
  const all = await Promise.all([
    fauxqs.sqs(),
    fauxqs.sns(),
    startEventBridge(),
    startLambda(),
    startKinesis(),
    fauxqs.s3(),
  ]);
  return { fauxqs, all, ...Object.fromEntries(all.map((each) => [each.type, each])) };
}

/** Connects a new destination for each target to one source. */
export async function wireTargets(gateway, targets, fields: { source?: object; connection?: object } = {}) {
  const source = await gateway.source(fields.source);
  for (const each of targets) {
    each.destination = (await gateway.post("/destinations", each.fields)).destination;
    each.connection = await gateway.connect(source, each.destination, fields.connection);
  }
  return source;
}

/** Waits until each of the event's deliveries has these fields, and gives each target's latest attempt by its name. */
export async function outcomes(gateway, id: string, targets, fields: object) {
  for (const { connection } of targets) await gateway.delivery(id, fields, connection);
  const attempts = (await gateway.attempts(id)).toSorted((a, b) => a.attempt_number - b.attempt_number);
  const latest = ({ connection }) => attempts.findLast(({ connection_id }) => connection_id === connection.id);
  return Object.fromEntries(targets.map((each) => [each.fields.name, latest(each)]));
}
