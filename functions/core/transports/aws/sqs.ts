import { GetQueueAttributesCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import type { AwsTarget } from "../../config/aws-target.ts";
import type { Link } from "./link.ts";
import type { Service } from "./service.ts";
import { MAX_MESSAGE_BYTES, packText } from "./text-message.ts";

export const service: Service = {
  name: "SQS",
  maxBytes: MAX_MESSAGE_BYTES,

  pack: packText((target, link, MessageBody, fields) => {
    const { client, QueueUrl } = queueAt(target, link);
    return client.send(new SendMessageCommand({ QueueUrl, MessageBody, ...fields }));
  }),

  check(target, link) {
    const { client, QueueUrl } = queueAt(target, link);
    return client.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ["QueueArn"] }));
  },
};

function queueAt({ partition, region, account, name }: AwsTarget, link: Link): { client: SQSClient; QueueUrl: string } {
  const base = link.endpoint ?? `https://sqs.${region}.amazonaws.com${partition === "aws-cn" ? ".cn" : ""}`;
  return {
    // The URL only names the queue. The SDK knows each partition's hosts.
    client: new SQSClient({ ...link.config(region), useQueueUrlAsEndpoint: false }),
    QueueUrl: `${base.replace(/\/+$/, "")}/${account}/${name}`,
  };
}
