import { MAX_REPLY_BYTES } from "../../../core/http/exchange.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import * as Schema from "../../destinations/aws-schema.ts";
import { size, type Topic, values } from "../topic.ts";

const POLICY = { Version: "The version of IAM's policy language.", Statement: "The statements, as IAM takes them." };

export const awsTargets: Topic = {
  title: "AWS targets",
  about: `A destination with an \`arn\` delivers to an AWS resource. The gateway's own roles are never used for that.
    Either the operator has granted the resource to the project, or the destination has a role or access keys in
    \`aws\`. Access is checked on save, and again for each attempt. The gateway's own resources are refused. Each
    service gets the event in its own way:

    - **SQS and SNS.** The body is the message, up to the resource's size limit. Its attributes are \`webhook-id\`,
      \`event-id\` and, where they apply, \`event-type\`, \`content-type\`, \`content-encoding\` and \`test\`. The
      attribute \`encoding\` is \`base64\` if the service forbids the body's bytes, and \`empty\` for no body, which is
      sent as \`-\`.
    - **FIFO queues and topics.** \`webhook-id\` is the deduplication id. The group is the connection's ordering key, or
      its SHA-256 in base64url unless it is up to 128 visible ASCII characters. An ordered event without the key has the
      connection's id as its group, and an unordered one its own id.
    - **EventBridge.** The \`source\` is \`hookrail.<source name>\`, so renaming a source changes it. \`detail-type\` is
      the event's type, or else \`webhook\`. \`detail\` has the \`webhook-id\` as \`id\`, \`event_id\`, \`headers\` and
      \`body\`. The body is decompressed, and is JSON, a string, or base64 with \`"encoding": "base64"\`. The login must
      also be allowed \`events:DescribeEventBus\`, because EventBridge accepts events for a bus that does not exist.
    - **Lambda.** The function is called synchronously, with the signed request as an HTTP API event (payload 2.0). A
      result with a 2xx \`statusCode\`, or with none, succeeds. Any other status is an \`http_error\`, to which
      \`Retry-After\` and \`give_up_on\` apply. A function that outlasts \`timeout_seconds\` runs on, so expect a
      repeat. A result above ${size(MAX_REPLY_BYTES)} must start with its \`statusCode\`.
    - **Kinesis.** A record is the body's exact bytes, and has no \`webhook-id\`. Its partition key is chosen as a FIFO
      group is, and hashed only above 256 characters.
    - **S3.** An object is the body's exact bytes, named \`[folder/]2027/01/31/<webhook-id>\` after the UTC day of the
      event's arrival. So a repeat writes the same object, and a replay a new one. It has the body's \`Content-Type\`
      and \`Content-Encoding\`, and the metadata \`webhook-id\`, \`event-id\`, \`event-type\` and \`test\`. Access
      points and directory buckets are refused.`,
  operations: {
    "GET /aws_access": "With `arn`, it also writes the IAM policy that a role or a user needs for that target.",
    "GET /destinations/{id}/access": `Asks the AWS service with the destination's own login. For a destination without
      an \`arn\`, the status is \`unknown\`.`,
  },
  schemas: [
    {
      of: [Schema.Aws, Schema.AwsInput],
      fields: {
        role_arn: `A role to assume, with the project's id as the external id. The operator must have listed it for the
          project, and the gateway must run on AWS. It cannot be given with keys.`,
        access_key_id: "The id of an IAM user's access key. A temporary key is refused. It is masked for viewers.",
        secret_access_key: `The secret of that key. It reads as \`${REDACTED}\`, and sending that back keeps it. A new
          \`access_key_id\` or \`endpoint\` needs it again.`,
        endpoint: `The URL of an emulator, which is then the only address contacted. It needs keys, and must be an
          allowed address. Viewers see only its origin.`,
      },
    },
    { of: [Schema.AwsAccessQuery], fields: { arn: "The target to write `policy` for." } },
    {
      of: [Schema.AwsAccessReply],
      within: "aws_access",
      fields: {
        assumes_roles: "False for a gateway that is not on AWS, where only access keys work.",
        roles: "The roles that the operator lets this project give as `role_arn`.",
        targets: "The resources that the operator has granted to this project. They need no `aws`.",
        policy: `The IAM policy that a role or a user needs. Null unless \`arn\` names a target. It allows any KMS key,
          but only through the target's service.`,
        trust_policy: "The trust policy that each of `roles` needs. Null if there are none.",
      },
    },
    { of: [Schema.AwsAccessReply], within: "aws_access.policy", fields: POLICY },
    { of: [Schema.AwsAccessReply], within: "aws_access.trust_policy", fields: POLICY },
    {
      of: [Schema.AccessCheckReply],
      within: "access",
      fields: {
        status: values("How much the check could show.", {
          allowed: "A dry run of sending passed. Only Lambda and Kinesis have one.",
          reachable: "The resource exists and the login works. Only a delivery can show the right to send.",
          unknown: "The login may not describe the resource, but may still be allowed to send to it.",
          failed: "The resource or the login is wrong.",
        }),
        message: "What was found, for a person to read.",
      },
    },
  ],
};
