/** What each kind of target provides. */
import type { AwsTarget, TargetType } from "../../config/aws-target.ts";
import type { Event } from "../../events/event.ts";
import type { Exchange } from "../../http/send.ts";
import type { Headers } from "../../message/headers.ts";
import type { Envelope } from "../../payload/envelope.ts";
import type { Link } from "./link.ts";

export interface Service {
  name: string;
  /** The most that the service ever takes, counted as a packed message's `bytes` are. A resource can be set to take less. */
  maxBytes: number;
  /** Puts a message into the form that the service takes. Nothing is sent yet. */
  pack(target: AwsTarget, message: Outgoing): PackedMessage | Promise<PackedMessage>;
  /** Delivers nothing, and throws what the SDK throws. */
  check(target: AwsTarget, link: Link): Promise<unknown>;
  /** Whether `check` tries a send without making it. Otherwise it only looks at the resource. */
  hasDryRun?(link: Link): boolean;
  /** Each delivery makes the call of `check` too, so a login that may not make it cannot deliver. */
  needsCheckToSend?: true;
}

export interface Outgoing {
  envelope: Envelope;
  event: Event;
  sourceName: string;
  destinationId: string;
  webhookId: string;
  /** Messages that must stay in order have the same one. */
  groupKey(): Promise<string>;
}

interface PackedMessage {
  bytes: number;
  /** What travels beside the body, for the attempt's record, unless that is the request's headers. */
  labels?: Headers;
  /** Throws what the SDK throws. */
  send(link: Link): Promise<Exchange>;
}

/** Each brings its SDK client, which takes longer to load than most deliveries take. */
const SERVICES: Record<TargetType, () => Promise<{ service: Service }>> = {
  sqs: () => import("./sqs.ts"),
  sns: () => import("./sns.ts"),
  eventbridge: () => import("./eventbridge.ts"),
  lambda: () => import("./lambda.ts"),
  kinesis: () => import("./kinesis.ts"),
  s3: () => import("./s3.ts"),
};

export async function serviceOf({ type }: AwsTarget): Promise<Service> {
  return (await SERVICES[type]()).service;
}
