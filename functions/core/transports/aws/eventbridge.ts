import { DescribeEventBusCommand, EventBridgeClient, PutEventsCommand } from "@aws-sdk/client-eventbridge";
import type { AwsTarget } from "../../config/aws-target.ts";
import { BodyView } from "../../message/body-view.ts";
import { ENCODING_AND_DIGEST_HEADERS, omitted } from "../../message/message.ts";
import { busCheckOf } from "./bus-check.ts";
import { bytesOf, oneLine } from "./labels.ts";
import { isDenial, type Link } from "./link.ts";
import type { Outgoing, Service } from "./service.ts";

const MAX_SOURCE = 256;
const MAX_DETAIL_TYPE = 128;

const MUST_DESCRIBE =
  "The login needs events:DescribeEventBus too, because EventBridge silently drops events for a bus that is missing.";

export const service: Service = {
  name: "EventBridge",
  // "Less than 1 MB".
  maxBytes: 1024 * 1024 - 1,

  pack(target, message) {
    const Source = oneLine(`hookrail.${message.sourceName}`, MAX_SOURCE);
    const DetailType = oneLine(message.event.type?.trim() || "webhook", MAX_DETAIL_TYPE);
    const Detail = detailOf(message);
    return {
      bytes: bytesOf(Source, DetailType, Detail),
      async send(link) {
        const client = new EventBridgeClient(link.config(target.region));
        // An emulator may know only PutEvents.
        const bus = link.endpoint ? undefined : busCheckOf(link.runtime, message.destinationId);
        await bus?.beforePut(() => describe(target, link));
        const Entries = [{ EventBusName: target.arn, Source, DetailType, Detail }];
        const { $metadata, Entries: [result] = [] } = await client.send(new PutEventsCommand({ Entries }));
        // An entry that is refused or throttled still comes with HTTP 200.
        if (result?.ErrorCode) return link.refused(result.ErrorCode, result.ErrorMessage ?? "", $metadata.requestId);
        const receipt = link.accepted({ $metadata, ...result }, result?.EventId);
        await bus?.afterPut(() => describe(target, link));
        return receipt;
      },
    };
  },

  check: describe,
  needsCheckToSend: true,
};

async function describe({ region, arn }: AwsTarget, link: Link): Promise<void> {
  try {
    await new EventBridgeClient(link.config(region)).send(new DescribeEventBusCommand({ Name: arn }));
  } catch (error) {
    if (isDenial(error)) (error as Error).message = `${MUST_DESCRIBE} ${(error as Error).message}`;
    throw error;
  }
}

/** A JSON body goes in as its own text, because parsing it would round long numbers. */
function detailOf({ envelope, event, webhookId }: Outgoing): string {
  const view = new BodyView(envelope.body, envelope.headers);
  const head = { id: webhookId, event_id: event.id };
  if (!view.isUtf8) {
    const body = envelope.body.toString("base64");
    return JSON.stringify({ ...head, headers: envelope.headers, body, encoding: "base64" });
  }
  const body = view.json ? withinRange(view.text) : JSON.stringify(view.text);
  return `${JSON.stringify({ ...head, headers: omitted(envelope.headers, ENCODING_AND_DIGEST_HEADERS) }).slice(0, -1)},"body":${body}}`;
}

/** EventBridge takes only 64-bit integers, so a longer one keeps its digits as a string. */
function withinRange(json: string): string {
  if (!/\d{19}/.test(json)) return json;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][\d.eE+-]*/g, (token) => {
    const isOutside =
      /^-?\d{19,}$/.test(token) && (token.length > 20 || BigInt.asIntN(64, BigInt(token)) !== BigInt(token));
    return isOutside ? `"${token}"` : token;
  });
}
