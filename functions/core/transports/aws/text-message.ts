/** A message as SQS and SNS take it. A topic often feeds queues, so both keep to SQS's rules. */
import { isUtf8 } from "node:buffer";
import type { AwsTarget } from "../../config/aws-target.ts";
import { sha256 } from "../../platform/vault.ts";
import { bytesOf, labelsOf } from "./labels.ts";
import type { Link } from "./link.ts";
import type { Service } from "./service.ts";

export const MAX_MESSAGE_BYTES = 1024 * 1024;

/** The characters that XML forbids. */
const FORBIDDEN = /[^\t\n\r -\uFFFD\u{10000}-\u{10FFFF}]/u;

const GROUP_ID = /^[!-~]{1,128}$/;

/** Both services name these alike. */
interface Fields {
  MessageAttributes: Record<string, { DataType: string; StringValue: string }>;
  MessageGroupId?: string;
  MessageDeduplicationId?: string;
}

type Publish = (
  target: AwsTarget,
  link: Link,
  text: string,
  fields: Fields,
) => Promise<{ $metadata: object; MessageId?: string }>;

export function packText(publish: Publish): Service["pack"] {
  return async (target, message) => {
    const { text, encoding } = asText(message.envelope.body);
    const labels = { ...labelsOf(message), ...(encoding && { encoding }) };
    const attributes = Object.entries(labels);
    const key = target.name.endsWith(".fifo") ? await message.groupKey() : undefined;
    const fields = {
      MessageAttributes: Object.fromEntries(
        attributes.map(([label, StringValue]) => [label, { DataType: "String", StringValue }]),
      ),
      ...(key && { MessageGroupId: GROUP_ID.test(key) ? key : sha256(key), MessageDeduplicationId: message.webhookId }),
    };
    return {
      labels,
      // An attribute's name, type and value all count towards the limit.
      bytes: bytesOf(text, ...attributes.flatMap((attribute) => [...attribute, "String"])),
      async send(link) {
        const output = await publish(target, link, text, fields);
        return link.accepted(output, output.MessageId);
      },
    };
  };
}

function asText(body: Buffer): { text: string; encoding?: "base64" | "empty" } {
  // A message must have a character, and the base64 of nothing has none.
  if (body.length === 0) return { text: "-", encoding: "empty" };
  const text = isUtf8(body) ? body.toString() : undefined;
  return text === undefined || FORBIDDEN.test(text) ? { text: body.toString("base64"), encoding: "base64" } : { text };
}
