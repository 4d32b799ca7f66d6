/**
 * Everything that AWS would provide: dynalite for the table, fauxqs for the queues, and small stand-ins for S3,
 * Scheduler, SES and Secrets Manager.
 *
 * The functions use the same SDK clients as on AWS, and their calls are answered inside this process. Other processes
 * reach the services on one loopback port, with a key that is made for each run.
 *
 * The table and the bodies are in the data folder, and are synced to the disk before a write is answered. Queues and
 * schedules are only in memory, since each start makes them again from the table.
 */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import type { Settings } from "../../functions/core/platform/settings.ts";
import { METRICS_SLICE_SECONDS } from "../topology.ts";
import { type Access, localClients } from "./access.ts";
import { Bodies } from "./bodies.ts";
import type { Answer } from "./calls.ts";
import { startDynalite } from "./dynalite.ts";
import { startQueues } from "./fauxqs.ts";
import { makeFolder } from "./files.ts";
import { lockFolder } from "./folder-lock.ts";
import { masterKey } from "./key.ts";
import { LOOPBACK } from "./listen.ts";
import { serveOnLoopback } from "./loopback.ts";
import { upgradeFolder } from "./migration.ts";
import { route } from "./router.ts";
import { removeRunFile } from "./run-file.ts";
import { BUCKET_NAME } from "./s3.ts";
import { SCHEDULE_GROUP, Schedules } from "./scheduler.ts";
import { StartupError } from "./startup-error.ts";
import { ensureTable, TABLE_NAME } from "./table.ts";

export interface Services {
  access: Access;
  /** The settings that follow from the services alone. */
  settings: Omit<Settings, "ingestUrl" | "appUrl" | "allowCidrs">;
  schedules: Schedules;
  /** What Secrets Manager would hold, by id. */
  secrets: Map<string, string>;
  /** Resolves once the table accepts writes, which it does not after the disk has filled. */
  writable(): Promise<void>;
  stop(): Promise<void>;
}

const KEY_SECRET_ID = "hookrail/key";

export async function startServices(dataDir: string): Promise<Services> {
  const running: { stop(): unknown }[] = [];
  const stop = async (): Promise<void> => {
    for (const service of running.splice(0).reverse()) await service.stop();
  };
  const run = <T extends { stop(): unknown }>(service: T): T => {
    running.push(service);
    return service;
  };

  try {
    await makeFolder(dataDir);
    run(lockFolder(dataDir));
    const table = run(await startDynalite(join(dataDir, "table"), dataDir));
    await removeRunFile(dataDir);
    const messaging = run(startQueues());
    const bodies = await Bodies.open(join(dataDir, "bodies"));
    const [secrets, schedules, mailFolder] = [new Map<string, string>(), new Schedules(), join(dataDir, "mail")];
    const embedded = { table: table.call, queues: messaging.call, secrets, bodies, schedules, mailFolder };
    const answer: Answer = (call) => route(embedded, call);

    const accessKeyId = randomBytes(16).toString("hex");
    const { port } = run(await serveOnLoopback(answer, accessKeyId));
    const url = `http://${LOOPBACK}:${port}`;
    const endpoints = { dynamodb: url, sqs: url, s3: url, scheduler: url, secretsmanager: url, ses: url };
    const access = { accessKeyId, endpoints, answer };

    const dynamodb = localClients(access)("dynamodb", DynamoDBClient);
    secrets.set(KEY_SECRET_ID, await masterKey(dataDir, dynamodb));
    await ensureTable(dynamodb);
    await upgradeFolder(dataDir, bodies);

    const settings = {
      tableName: TABLE_NAME,
      bucketName: BUCKET_NAME,
      keySecretId: KEY_SECRET_ID,
      queues: messaging.queues,
      scheduler: {
        groupName: SCHEDULE_GROUP,
        roleArn: "arn:aws:iam::000000000000:role/scheduler",
        deadLetterArn: messaging.deadLetterArn,
      },
      privatePorts: [port],
      metricsSliceSeconds: METRICS_SLICE_SECONDS.local,
      prunesAtStart: true,
      isLocal: true,
    };
    return { access, settings, schedules, secrets, writable: table.writable, stop };
  } catch (error) {
    await stop();
    // The system's errors and SQLite's have a code, and say what is wrong but not always where.
    const { code, message } = error as NodeJS.ErrnoException;
    throw code ? new StartupError(`The data folder ${dataDir} cannot be used: ${message}`, { cause: error }) : error;
  }
}
