/** As much of IAM as targets need, from AWS's authorisation reference. */

interface IamCall {
  action: string;
  resource: string;
  context?: Record<string, string>;
}

const matches = (pattern: string, text = "") =>
  new RegExp(`^${[...pattern].map((char) => ({ "*": ".*", "?": "." })[char] ?? RegExp.escape(char)).join("")}$`).test(
    text,
  );

export function permits(statements, { action, resource, context = {} }: IamCall) {
  const effects = statements
    .filter(({ Action }) => [Action].flat().some((pattern) => matches(pattern, action)))
    .filter(({ Resource }) => [Resource].flat().some((pattern) => matches(pattern, resource)))
    .filter(({ Condition = {} }) =>
      Object.values(Condition).every((keys) =>
        Object.entries(keys).every(([key, value]) => matches(value, context[key])),
      ),
    )
    .map(({ Effect }) => Effect);
  return effects.includes("Allow") && !effects.includes("Deny");
}

const ACTIONS = {
  sqs: ["SendMessage", "GetQueueAttributes"],
  sns: ["Publish", "GetTopicAttributes"],
  events: ["PutEvents", "DescribeEventBus"],
  lambda: ["InvokeFunction"],
  kinesis: ["PutRecord"],
};

/** What delivering to a target and checking it take, if a customer's key encrypts it. */
export function callsOf(arn: string): IamCall[] {
  const service = arn.split(":")[2];
  const encrypting = ["kms:GenerateDataKey", "kms:Decrypt"].map((action) => ({
    action,
    resource: "arn:aws:kms:eu-west-1:123456789012:key/1",
    context: { "kms:ViaService": `${service}.eu-west-1.amazonaws.com` },
  }));
  const calls = ACTIONS[service]?.map((action) => ({ action: `${service}:${action}`, resource: arn })) ?? [
    { action: "s3:PutObject", resource: `${arn}/2027/01/31/msg_1` },
    { action: "s3:GetBucketLocation", resource: arn.split("/")[0] },
  ];
  return service === "lambda" ? calls : [...calls, ...encrypting];
}
