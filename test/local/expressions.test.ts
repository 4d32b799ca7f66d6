import { DynamoDBClient, QueryCommand, UpdateItemCommand } from "@aws-sdk/client-dynamodb";
import { marshall, unmarshall } from "@aws-sdk/util-dynamodb";
import { expect, onTestFinished, test } from "vitest";
import { localClients } from "../../lib/local/access.ts";
import { startServices } from "../../lib/local/services.ts";
import { scratchFolder } from "../bench/rig/folder.ts";

test("an expression that was parsed before takes each call's own names and values, and is refused as at first", async () => {
  const folder = await scratchFolder({ onDisk: false });
  const { access, settings, stop } = await startServices(folder.path);
  onTestFinished(() => stop().then(() => folder[Symbol.asyncDispose]()));
  const client = localClients(access)("dynamodb", DynamoDBClient);
  const TableName = settings.tableName;

  const add = async (name, values) => {
    const update = new UpdateItemCommand({
      TableName,
      Key: marshall({ pk: "p", sk: "m" }),
      UpdateExpression: "ADD #n :more",
      ConditionExpression: "attribute_not_exists(#n) OR #n < :limit",
      ExpressionAttributeNames: { "#n": name },
      ExpressionAttributeValues: marshall(values),
      ReturnValues: "UPDATED_NEW",
    });
    return unmarshall((await client.send(update)).Attributes);
  };
  expect(await add("a", { ":more": 1, ":limit": 5 })).toEqual({ a: 1 });
  expect(await add("a", { ":more": 7, ":limit": 5 })).toEqual({ a: 8 });
  expect(await add("b", { ":more": 2, ":limit": 5 })).toEqual({ b: 2 });
  await expect(add("a", { ":more": 1, ":limit": 5 })).rejects.toThrow("The conditional request failed");
  await expect(add("a", { ":more": "1", ":limit": 9 })).rejects.toThrow("Incorrect operand type");
  await expect(add("a", { ":more": 1 })).rejects.toThrow("is not defined");
  for (const _time of [1, 2])
    await expect(add("a", { ":more": 1, ":limit": 9, ":spare": 1 })).rejects.toThrow("unused");

  const count = async (from, to) => {
    const KeyConditionExpression = "pk = :pk AND sk BETWEEN :from AND :to";
    const ExpressionAttributeValues = marshall({ ":pk": "p", ":from": from, ":to": to });
    return (await client.send(new QueryCommand({ TableName, KeyConditionExpression, ExpressionAttributeValues })))
      .Count;
  };
  expect([await count("a", "z"), await count("n", "z")]).toEqual([1, 0]);
  await expect(count("z", "a")).rejects.toThrow("upper bound");
});
