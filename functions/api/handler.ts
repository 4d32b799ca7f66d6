import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 as Result } from "aws-lambda";
import { handle, type LambdaEvent } from "hono/aws-lambda";
import { entryPoint, type LambdaHandler, lambda } from "../core/runtime/lambda.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { createApp, UNAVAILABLE } from "./app.ts";

export function createHandler(runtime: Runtime): LambdaHandler<APIGatewayProxyEventV2, Result> {
  const serve = handle(createApp(runtime));
  return lambda<APIGatewayProxyEventV2, Result>(
    runtime,
    (event) => serve(withoutUnreadableBody(event) as unknown as LambdaEvent) as Promise<Result>,
    () => ({ statusCode: 503, headers: { "content-type": "application/json" }, body: JSON.stringify(UNAVAILABLE) }),
  );
}

/** The Fetch API, which Hono builds on, throws at a GET that has a body. */
function withoutUnreadableBody(event: APIGatewayProxyEventV2): APIGatewayProxyEventV2 {
  return ["GET", "HEAD"].includes(event.requestContext.http.method) ? { ...event, body: undefined } : event;
}

export const handler = entryPoint("api", createHandler);
