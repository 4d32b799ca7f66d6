/** The real SDK clients, pointed at the embedded services. The user's own AWS credentials are never read. */
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { type AwsService, awsTimeouts, type Platform, SDK_CACHES } from "../../functions/core/platform/platform.ts";
import type { Answer, Call } from "./calls.ts";

export const REGION = "us-east-1";

/** How to reach the embedded services of one run. */
export interface Access {
  accessKeyId: string;
  endpoints: Partial<Record<AwsService, string>>;
  /** Only in the process that runs the services. Any other gets this object as JSON, and so uses the endpoints. */
  answer?: Answer;
}

/** The SDK's steps that serve only a call over a network. Together they cost more than answering the call. */
const NETWORK_MIDDLEWARE = [
  "getUserAgentMiddleware",
  "hostHeaderMiddleware",
  "httpAuthSchemeMiddleware",
  "httpSigningMiddleware",
  "loggerMiddleware",
  "recursionDetectionMiddleware",
  "retryMiddleware",
];

/** Once `stopped` is aborted, calls within this process fail. */
export function localClients({ accessKeyId, endpoints, answer }: Access, stopped?: AbortSignal): Platform["awsClient"] {
  return (service, Constructor, config) => {
    const client = new Constructor({
      ...config,
      endpoint: endpoints[service],
      region: REGION,
      credentials: { accessKeyId, secretAccessKey: "local" },
      // Longer than a long poll. Here a slow call means a busy machine, which a retry would not help.
      requestHandler: answer ? inProcess(service, answer, stopped) : awsTimeouts(25_000),
      defaultsMode: "standard",
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      forcePathStyle: true,
      ...SDK_CACHES,
      // Checksums guard bytes on a network.
      md5: false,
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
    });
    if (answer) for (const name of NETWORK_MIDDLEWARE) (client as DynamoDBClient).middlewareStack.remove(name);
    return client;
  };
}

/** An SDK request handler that hands each serialised call to `answer`, with no socket between them. */
function inProcess(service: AwsService, answer: Answer, stopped?: AbortSignal): object {
  return {
    async handle({ method, path, query, headers, body = "" }: Omit<Call, "body"> & { body?: string | Uint8Array }) {
      // Without this, a loop of calls would keep the event loop from serving sockets and timers.
      await setImmediate();
      if (stopped?.aborted) throw new Error("The host has stopped");
      const bytes =
        typeof body === "string" ? Buffer.from(body) : Buffer.from(body.buffer, body.byteOffset, body.length);
      const reply = await answer({ method, path, query, headers, body: bytes });
      // The S3 client needs a stream. The others take bytes, which is quicker.
      return { response: service === "s3" ? { ...reply, body: Readable.from(reply.body) } : reply };
    },
  };
}
