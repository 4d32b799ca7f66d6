import type { SQSBatchResponse, SQSEvent } from "aws-lambda";
import { type Delivery, isFinished, isLeased } from "../core/domain/delivery.ts";
import { settle } from "../core/flow/transitions.ts";
import { consume } from "../core/queues/consume.ts";
import { entryPoint, type LambdaHandler, lambda } from "../core/runtime/lambda.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { type Key, tenantOf } from "../core/store/item.ts";
import { isMarkerKey } from "../core/store/lanes.ts";
import { Project } from "../core/store/project.ts";
import { advance } from "./advance.ts";
import { runLane } from "./lanes/run.ts";

export function createHandler(runtime: Runtime): LambdaHandler<SQSEvent, SQSBatchResponse> {
  return lambda(runtime, (event, context) => consume(runtime, event, context, (key) => work(runtime, key)));
}

async function work(runtime: Runtime, key: Key): Promise<void> {
  const project = new Project(runtime, tenantOf(key));
  if (isMarkerKey(key)) return runLane(project, key.sk);

  const delivery = await project.table.get<Delivery>(key);
  if (!delivery || delivery.parkedIn || isLeased(delivery, project.now())) return;
  await (isFinished(delivery) ? settle(project, delivery) : advance(project, delivery));
}

export const handler = entryPoint("deliver", createHandler);
