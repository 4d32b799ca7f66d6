/** Everything that AWS would provide, on free loopback ports, with its state in the data folder. */
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import type { Settings } from "../../functions/core/runtime/settings.ts";
import { METRICS_SLICE_SECONDS } from "../topology.ts";
import { type Access, localClients } from "./access.ts";
import { startDynalite } from "./dynalite.ts";
import { BUCKET_NAME, startQueuesAndBucket } from "./fauxqs.ts";
import { type Listening, LOOPBACK } from "./listen.ts";
import { removeRunFile } from "./run-file.ts";
import { SCHEDULE_GROUP, Schedules } from "./scheduler.ts";
import { startStandIns } from "./stand-ins.ts";
import { StartupError } from "./startup-error.ts";
import { ensureTable, TABLE_NAME } from "./table.ts";

export interface Services {
  access: Access;
  /** The settings that follow from the services alone. */
  settings: Omit<Settings, "ingestUrl" | "appUrl" | "allowCidrs">;
  schedules: Schedules;
  /** What Secrets Manager would hold, by id. */
  secrets: Map<string, string>;
  stop(): Promise<void>;
}

const KEY_SECRET_ID = "hookrail/key";

export async function startServices(dataDir: string): Promise<Services> {
  const running: Listening[] = [];
  const stop = async (): Promise<void> => {
    for (const service of running.splice(0).reverse()) await service.stop();
  };
  const run = <T extends Listening>(service: T): T => {
    running.push(service);
    return service;
  };

  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: Error) => {
    throw new StartupError(`The data folder ${dataDir} cannot be used: ${error.message}`);
  });
  try {
    const table = run(await startDynalite(join(dataDir, "table"), dataDir));
    await removeRunFile(dataDir);
    const secrets = new Map([[KEY_SECRET_ID, await masterKey(dataDir)]]);
    const messaging = run(await startQueuesAndBucket(join(dataDir, "queues")));
    const schedules = new Schedules(join(dataDir, "schedules"));
    await schedules.load();
    const accessKeyId = randomBytes(16).toString("hex");
    const standIns = run(await startStandIns({ accessKeyId, secrets, schedules, mailFolder: join(dataDir, "mail") }));

    const [dynamodb = "", sqs = "", rest = ""] = [table, messaging, standIns].map(
      ({ port }) => `http://${LOOPBACK}:${port}`,
    );
    const access = {
      accessKeyId,
      endpoints: { dynamodb, sqs, s3: sqs, scheduler: rest, secretsmanager: rest, ses: rest },
    };
    await ensureTable(localClients(access)("dynamodb", DynamoDBClient));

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
      privatePorts: running.map(({ port }) => port),
      metricsSliceSeconds: METRICS_SLICE_SECONDS.local,
    };
    return { access, settings, schedules, secrets, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function masterKey(dataDir: string): Promise<string> {
  const path = join(dataDir, "key");
  if (!existsSync(path)) {
    // The queues are created after the key, so they are here only if a key once was.
    if (existsSync(join(dataDir, "queues"))) {
      throw new StartupError(`The encryption key ${path} is missing. Restore it: the data cannot be read without it.`);
    }
    await writeFile(`${path}.part`, randomBytes(32).toString("hex"), { mode: 0o600, flush: true });
    await rename(`${path}.part`, path);
  }
  return (await readFile(path, "utf8")).trim();
}
