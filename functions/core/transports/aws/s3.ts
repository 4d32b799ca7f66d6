import { GetBucketLocationCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { type AwsTarget, REGION } from "../../config/aws-target.ts";
import { BoundedMap } from "../../platform/bounded-map.ts";
import { isoTime } from "../../platform/clock.ts";
import { perInstance } from "../../platform/per-instance.ts";
import { labelsOf } from "./labels.ts";
import type { Link } from "./link.ts";
import type { Service } from "./service.ts";

/** Where to ask first for a bucket of another partition than the gateway's. */
const FIRST_REGIONS: Record<string, string> = {
  aws: "us-east-1",
  "aws-cn": "cn-north-1",
  "aws-us-gov": "us-gov-west-1",
};

/** An object's metadata may take 2 KB in all. */
const MAX_LABEL_BYTES = 1024;

const regionsOf = perInstance(() => new BoundedMap<string, string>(1000));

export const service: Service = {
  name: "S3",
  maxBytes: 5 * 1024 ** 3,

  pack(target, message) {
    const { body } = message.envelope;
    // The day of the event's arrival, so that a repeated attempt writes the same object.
    const day = isoTime(message.event.receivedAt).slice(0, 10).replaceAll("-", "/");
    const Key = [target.prefix ?? [], day, message.webhookId].flat().join("/");
    const labels = Object.fromEntries(Object.entries(labelsOf(message)).map(([name, text]) => [name, inAscii(text)]));
    const { "content-type": ContentType, "content-encoding": ContentEncoding, ...Metadata } = labels;
    const object = { Bucket: target.name, Key, Body: body, ContentType, ContentEncoding, Metadata };
    return {
      bytes: body.length,
      labels,
      async send(link) {
        const output = await inItsRegion(target, link, (client) => client.send(new PutObjectCommand(object)));
        const { $metadata, ETag, VersionId } = output;
        return link.accepted({ $metadata, ...{ Key, ETag, VersionId } }, ETag);
      },
    };
  },

  check: (target, link) =>
    inItsRegion(target, link, (client) => client.send(new GetBucketLocationCommand({ Bucket: target.name }))),
};

/** A bucket's ARN names no region. Asked in a wrong one, S3 stores nothing and names the right one. */
async function inItsRegion<T>(target: AwsTarget, link: Link, call: (client: S3Client) => Promise<T>): Promise<T> {
  const regions = regionsOf(link.runtime);
  const name = `${link.endpoint} ${target.partition} ${target.name}`;
  const [, partition, , own = ""] = link.runtime.settings.queues.deliveries.arn.split(":");
  const tried = regions.get(name) ?? (partition === target.partition ? own : (FIRST_REGIONS[target.partition] ?? own));
  try {
    return await call(clientIn(tried, link));
  } catch (error) {
    const region = link.reply?.headers["x-amz-bucket-region"];
    if (!region || region === tried || !REGION.test(region)) throw error;
    regions.set(name, region);
    return call(clientIn(region, link));
  }
}

function clientIn(region: string, link: Link): S3Client {
  return new S3Client({
    ...link.config(region),
    // Otherwise the bucket's name would become part of the endpoint's host.
    forcePathStyle: link.endpoint !== undefined,
    // S3 then checks the bytes, and a bucket with Object Lock insists on it.
    requestChecksumCalculation: "WHEN_SUPPORTED",
    responseChecksumValidation: "WHEN_REQUIRED",
    disableS3ExpressSessionAuth: true,
  });
}

/** Metadata travels as signed headers. */
function inAscii(text: string): string {
  return text
    .trim()
    .replace(/[^ -~]/gu, encodeURIComponent)
    .slice(0, MAX_LABEL_BYTES);
}
