import type { IVpc, SubnetSelection } from "aws-cdk-lib/aws-ec2";
import type { IEventBus } from "aws-cdk-lib/aws-events";
import type { IStream } from "aws-cdk-lib/aws-kinesis";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";

/** An SQS queue, SNS topic, event bus, Lambda function, Kinesis stream or bucket. Hookrail's own are refused. */
export type TargetResource = IQueue | ITopic | IEventBus | IFunction | IStream | IBucket;

export interface GrantOptions {
  /**
   * The ids (`prj_…`) of the projects whose destinations may use it.
   * @default the project that the gateway started with
   */
  readonly projects?: string[];
  /**
   * For a bucket: the one folder that may be written to, such as `webhooks/stripe`.
   * @default the whole bucket
   */
  readonly prefix?: string;
}

export interface TargetRole extends Pick<GrantOptions, "projects"> {
  /** The role's ARN, without wildcards. It may belong to another account. */
  readonly roleArn: string;
}

/**
 * The settings of a deployment. Each is optional.
 *
 * In your own CDK app they are the construct's props, and it reads nothing from the app's context. In a clone of
 * Hookrail they are CDK context. Keep them under `context` in `cdk.json`, because one that is given as `-c name=value` is
 * undone by the next deployment that lacks it. There, a list can be text with commas, and one more setting exists:
 * `stackName` (default `Hookrail`), for a second deployment in one region.
 */
export interface HookrailProps {
  /**
   * The first owner's address for alerts. The first GitHub account that signs in with it verified becomes that
   * owner.
   * @default none; `hookrail login-link` signs the owner in
   */
  readonly ownerEmail?: string;
  /**
   * A host name for ingest URLs, such as `hooks.example.com`. It needs `ingestCertificateArn`, and a CNAME or alias
   * record that points at the output `IngestDomainTarget`. Set it before you give URLs to providers: without it they
   * stop working when the stack is deleted. Earlier URLs keep working, except for providers that sign the URL, such as
   * Twilio.
   * @default API Gateway's own name
   */
  readonly ingestDomain?: string;
  /** The ARN of an ACM certificate for `ingestDomain`, in the stack's region. */
  readonly ingestCertificateArn?: string;
  /**
   * False serves the admin app and the API from API Gateway and one more small function. Use it in a new account that
   * AWS does not yet allow CloudFront. The app's files are then not cached near the user, and loading them uses Lambda.
   *
   * You can change it later, and data and ingest URLs stay. `AppUrl` changes, so people sign in again and the GitHub
   * app needs its new callback URL. With an `appDomain`, its DNS record and its certificate change instead.
   * @default true
   */
  readonly cloudFront?: boolean;
  /**
   * A host name for the admin app and the API, other than `ingestDomain`. It needs `appCertificateArn`, and a CNAME or
   * alias record that points at the output `AppDomainTarget`. After a change, use the app only under its new name, and
   * update the GitHub app's callback URL.
   * @default CloudFront's own name, or without CloudFront API Gateway's
   */
  readonly appDomain?: string;
  /** The ARN of an ACM certificate for `appDomain`: in us-east-1, or without CloudFront in the stack's region. */
  readonly appCertificateArn?: string;
  /**
   * Turns on GitHub sign-in. It is the full ARN of a secret that holds `{"client_id": "…", "client_secret": "…"}` of a
   * GitHub OAuth app whose callback URL is `<AppUrl>/auth/github/callback`. Leave the secret under Secrets Manager's
   * default key, because the API may use no other.
   * @default no GitHub sign-in
   */
  readonly githubSecretArn?: string;
  /**
   * The address of GitHub Enterprise. It needs `githubApiUrl`.
   * @default "https://github.com"
   */
  readonly githubUrl?: string;
  /**
   * The address of GitHub Enterprise's API. It needs `githubUrl`.
   * @default "https://api.github.com"
   */
  readonly githubApiUrl?: string;
  /**
   * The sender of alert mail: `alerts@example.com` or `Hookrail <alerts@example.com>`. Verify the address or its domain
   * in SES, in the stack's region. While SES is in its sandbox, mail reaches only verified addresses.
   * @default no mail is sent
   */
  readonly mailFrom?: string;
  /**
   * Gets the CloudWatch alarms about Hookrail itself, once it has confirmed the mail that SNS sends it.
   * @default nobody; the alarms still go to the topic in the output `AlarmTopicArn`
   */
  readonly alarmEmail?: string;
  /**
   * The https URL of the runbook. Each alarm's description links to its heading there.
   * @default "docs/runbook.md"
   */
  readonly runbookUrl?: string;
  /**
   * Private ranges that deliveries may reach, such as `10.0.4.0/24`. Any editor of any project can send requests to
   * them, so keep them narrow. About 50 fit, together with `tenantAllowCidrs`.
   * @default only public addresses
   */
  readonly allowCidrs?: string[];
  /**
   * The same for tenants' endpoints, to which `allowCidrs` does not apply.
   * @default only public addresses
   */
  readonly tenantAllowCidrs?: string[];
  /**
   * The IAM roles that a destination may name as `aws.role_arn`. A bare ARN is for the project that the gateway started
   * with. Each role must trust Hookrail, which assumes it with the project's id as the external id; the destination's
   * form in the app shows the policies. Taking a role away fails its deliveries with `auth_failed` within a minute.
   * @default none
   */
  readonly targetRoles?: (string | TargetRole)[];
  /**
   * A VPC for reaching private destinations; in a clone's context, its id. Also set `allowCidrs`, and let the security
   * group in the output `SecurityGroupId` through to those services. The functions `deliver`, `jobs` and `api` run in
   * it. Ingest stays outside, so webhooks are stored whatever happens to the VPC.
   * @default none
   */
  readonly vpc?: IVpc;
  /**
   * The subnets of `vpc` that the functions run in. They need a NAT gateway, for AWS's own services and for public
   * destinations. This one cannot be given as context.
   * @default the private subnets with egress
   */
  readonly vpcSubnets?: SubnetSelection;
  /**
   * How many workers each of the three queues may run at once, from 2 to 1000. Together with the scheduled task they
   * can use three times this number, plus one, of the account's Lambda concurrency. Leave the rest for ingest and the
   * API: `hookrail doctor --stack` warns if that is less than 50.
   * @default 2, which suits a new account with a quota of 10
   */
  readonly workerConcurrency?: number;
  /**
   * Requests a second that API Gateway lets through to ingest, from 1 to 1,000,000, with a burst of half as many.
   * Beyond that it answers 429. Keep the sum of this and `apiRateLimit` below the account's API Gateway quota, which is
   * 10,000 in most regions and 2,500 in some.
   * @default 2000
   */
  readonly ingestRateLimit?: number;
  /**
   * The same for the REST API. It is separate, so that a flood of webhooks cannot use it up.
   * @default 300
   */
  readonly apiRateLimit?: number;
  /**
   * Logs every request and attempt, Lambda's own lines about each invocation, and API Gateway's access log. That costs
   * about $1.20 for a million events. Without it, the logs have every failure, change and sign-in, and 1 in 100 of the
   * requests and attempts that went well. The app and the API show every event either way.
   * @default false
   */
  readonly verboseLogs?: boolean;
  /**
   * Adds a CloudWatch dashboard, and five traffic metrics that only it shows. At list price that is $3 a month, up to
   * $1.50 for the metrics, and a line of log for each invocation. The alarms do not need it.
   * @default false
   */
  readonly dashboard?: boolean;
  /**
   * How many days logs are kept. It must be one of the periods that CloudWatch Logs offers, such as 7, 30, 90 or 365.
   * @default 30
   */
  readonly logRetentionDays?: RetentionDays;
  /**
   * The output `KeptTableName` of an earlier stack in this account and region, or a restored table. With
   * `existingBucketName` and `existingKeySecretArn`, which it needs, this stack uses that data and does not manage
   * those resources. Leave all three in the settings for good.
   * @default a new table
   */
  readonly existingTableName?: string;
  /**
   * The output `KeptBucketName` of the stack that `existingTableName` came from.
   * @default a new bucket
   */
  readonly existingBucketName?: string;
  /**
   * The output `KeptKeySecretArn` of that stack. Under any other key, the table's secrets cannot be read.
   * @default a new key
   */
  readonly existingKeySecretArn?: string;
}
