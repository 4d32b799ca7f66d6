/**
 * API Gateway hands a body of a text type over as a string, which cannot hold bytes that are not UTF-8. Each such byte
 * or broken character may become U+FFFD, the replacement character.
 */
import type { APIGatewayProxyEventV2 } from "aws-lambda";

/** Why the body is certainly not what was sent. */
export function damage({ headers }: APIGatewayProxyEventV2, size: number): string | undefined {
  const declared = headers["content-length"];
  if (declared === undefined || Number(declared) === size) return undefined;
  return `The body has ${size} bytes but Content-Length says ${declared}, so it was changed on its way here.`;
}

/** U+FFFD takes three bytes, so the length stays the same where it replaces three, as of an emoji that was cut off. */
export function mayBeDamaged({ body = "", isBase64Encoded }: APIGatewayProxyEventV2): boolean {
  return !isBase64Encoded && body.includes("\uFFFD");
}
