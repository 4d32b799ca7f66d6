/** An AWS target is a destination that is an AWS resource, such as a queue. Its ARN says what it is and where. */

export const TARGET_TYPES = ["sqs", "sns", "eventbridge", "lambda", "kinesis", "s3"] as const;
export type TargetType = (typeof TARGET_TYPES)[number];

export interface AwsTarget {
  type: TargetType;
  arn: string;
  partition: string;
  /** Empty for a bucket, as is its account. */
  region: string;
  account: string;
  /** A function's includes its version or alias. */
  name: string;
  /** The folder of a bucket, without a slash at either end. */
  prefix?: string;
}

/** How a destination signs in to AWS. One that has none uses the role to which the operator grants targets. */
export type AwsLogin =
  | { roleArn: string; accessKeyId?: undefined; secretAccessKey?: undefined; endpoint?: undefined }
  | { roleArn?: undefined; accessKeyId: string; secretAccessKey: string; endpoint?: string };

/** A region becomes part of a host name, so it may hold nothing that would lead to another host. */
export const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d{1,2}$/;

/** By the service in an ARN: what the resource is called, and the form of the ARN's last part. */
const SERVICES: Record<string, { type: TargetType; noun: string; example: string; resource: RegExp }> = {
  sqs: {
    type: "sqs",
    noun: "an SQS queue",
    example: "orders",
    resource: /^(?<name>[\w-]{1,80}|[\w-]{1,75}\.fifo)$/,
  },
  sns: {
    type: "sns",
    noun: "an SNS topic",
    example: "orders",
    resource: /^(?<name>[\w-]{1,256}|[\w-]{1,251}\.fifo)$/,
  },
  events: {
    type: "eventbridge",
    noun: "an EventBridge bus",
    example: "event-bus/orders",
    resource: /^event-bus\/(?<name>[\w.-]{1,256})$/,
  },
  lambda: {
    type: "lambda",
    noun: "a Lambda function",
    example: "function:orders",
    resource: /^function:(?<name>[\w-]{1,64}(:(\$LATEST(\.PUBLISHED)?|[\w-]{1,128}))?)$/,
  },
  kinesis: {
    type: "kinesis",
    noun: "a Kinesis stream",
    example: "stream/orders",
    resource: /^stream\/(?<name>[\w.-]{1,128})$/,
  },
  s3: {
    type: "s3",
    noun: "an S3 bucket",
    example: "orders/webhooks",
    resource: /^(?<name>[a-z\d][a-z\d.-]{1,61}[a-z\d])(\/(?<prefix>.+))?$/,
  },
};

/** These name an access point or a directory bucket. An access point's alias can stand for any bucket. */
const NOT_A_PLAIN_BUCKET = /(-s3alias|--(ol|op|x|xa|table)-s3|\.mrap)$|\.\./;

/** A prefix goes into IAM policies, where `*`, `?` and `$` are patterns. */
const FOLDER = /^(?!\.\.?$)[\p{L}\p{N}_.!'()=:@+, -]+$/u;
const MAX_PREFIX_BYTES = 256;

/** The target, or why the text names none, as words that follow its field's name. */
export function parseTarget(typed: string): AwsTarget | string {
  // A bucket is often pasted as its URI, or as a policy names its objects.
  const arn = typed.replace(/^s3:\/\//i, "arn:aws:s3:::").replace(/(?<=^arn:[\w-]+:s3:.+)\/\*?$/, "");
  const [, partition = "", service = "", region = "", account = "", resource = ""] =
    /^arn:(aws(?:-[a-z]+)*):([\w-]+):([^:]*):([^:]*):(.+)$/.exec(arn) ?? [];
  if (!resource) return "must be a whole ARN, such as arn:aws:sqs:eu-west-1:123456789012:orders";
  const kind = Object.hasOwn(SERVICES, service) ? SERVICES[service] : undefined;
  if (!kind) {
    const nouns = Object.values(SERVICES).map(({ noun }) => noun);
    return `is an ARN of ${service}, and must name ${nouns.slice(0, -1).join(", ")} or ${nouns.at(-1)}`;
  }

  const { name, prefix } = kind.resource.exec(resource)?.groups ?? {};
  const isBucket = kind.type === "s3";
  const isPlaced = isBucket ? !region && !account : REGION.test(region) && /^\d{12}$/.test(account);
  if (!name || !isPlaced || (isBucket && NOT_A_PLAIN_BUCKET.test(name))) {
    return `must name ${kind.noun}, as in arn:aws:${service}:${isBucket ? ":" : "eu-west-1:123456789012"}:${kind.example}`;
  }
  const home = HOME_PARTITIONS.find(([start]) => region.startsWith(start))?.[1];
  if (home && home !== partition) return `must start with arn:${home}: for a resource in ${region}`;
  if (
    prefix &&
    (Buffer.byteLength(prefix) > MAX_PREFIX_BYTES || !prefix.split("/").every((part) => FOLDER.test(part)))
  ) {
    return `must have a prefix of at most ${MAX_PREFIX_BYTES} bytes, whose folders are named with letters, digits, spaces and _.!'()=:@+,-`;
  }
  return { type: kind.type, arn, partition, region, account, name, prefix };
}

const HOME_PARTITIONS: [regionStart: string, partition: string][] = [
  ["cn-", "aws-cn"],
  ["us-gov-", "aws-us-gov"],
];

/** For an ARN that was checked when it was saved. */
export function targetAt(arn: string): AwsTarget {
  const target = parseTarget(arn);
  if (typeof target === "string") throw new Error(`The stored ARN ${arn} ${target}`);
  return target;
}
