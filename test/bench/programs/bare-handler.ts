/** The floor for a cold import. Like ingest, it makes its clients on first use, so neither import pays for that. */
import { randomUUID } from "node:crypto";
import { DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";

let dynamodb: DynamoDBClient;
let sqs: SQSClient;

export async function handler({ body }) {
  dynamodb ??= new DynamoDBClient();
  sqs ??= new SQSClient();
  const id = randomUUID();
  await dynamodb.send(new PutItemCommand({ TableName: process.env.TABLE, Item: { pk: { S: id }, body: { S: body } } }));
  await sqs.send(new SendMessageCommand({ QueueUrl: process.env.QUEUE, MessageBody: id }));
  return { statusCode: 200, body: JSON.stringify({ id }) };
}
