import type { APIGatewayProxyEventV2 } from "aws-lambda";
import type { Headers } from "../core/domain/headers.ts";
import type { RequestHead } from "../core/domain/model.ts";

export function readRequest(event: APIGatewayProxyEventV2): { token: string; head: RequestHead; body: Buffer } {
  const [, token = "", path = ""] = /^\/ingest\/([^/]*)(.*)$/s.exec(event.rawPath) ?? [];
  // API Gateway moves cookies out of the headers.
  const headers = { ...event.headers, ...(event.cookies?.length && { cookie: event.cookies.join("; ") }) } as Headers;
  return {
    token,
    head: { method: event.requestContext.http.method, path: path || "/", query: event.rawQueryString, headers },
    body: Buffer.from(event.body ?? "", event.isBase64Encoded ? "base64" : "utf8"),
  };
}

/** API Gateway hands text types over as a string, which cannot hold bytes that are not UTF-8. */
export function damage({ headers }: RequestHead, body: Buffer): string | undefined {
  const declared = headers["content-length"];
  if (declared === undefined || Number(declared) === body.length) return undefined;
  return (
    `The body has ${body.length} bytes but Content-Length says ${declared}, so it was changed on its way here. ` +
    "Send text that is not UTF-8 as application/octet-stream."
  );
}
