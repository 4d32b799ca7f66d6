import type { SQSBatchResponse, SQSEvent } from "aws-lambda";
import type { Alert } from "../core/flow/alert.ts";
import { consume } from "../core/queues/consume.ts";
import { DAY } from "../core/runtime/clock.ts";
import { entryPoint, type LambdaHandler, lambda } from "../core/runtime/lambda.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { expiresAt, type Key, NOT_DUE, tenantOf } from "../core/store/item.ts";

export function createHandler(runtime: Runtime): LambdaHandler<SQSEvent, SQSBatchResponse> {
  return lambda(runtime, (event, context) => consume(runtime, event, context, (key) => announce(runtime, key)));
}

async function announce(runtime: Runtime, key: Key): Promise<void> {
  const alert = await runtime.table.get<Alert>(key);
  if (!alert?.due) return;
  const done = await runtime.table.replace({ ...alert, ...NOT_DUE, ...expiresAt(runtime.clock.now() + 7 * DAY) });
  if (done) runtime.log.warn("alert", { project_id: tenantOf(key), alert_id: alert.id, type: alert.type });
}

export const handler = entryPoint("alerts", createHandler);
