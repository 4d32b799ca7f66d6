import { CfnParameter } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, test } from "vitest";
import { propsFromContext } from "../../lib/aws/context.ts";
import { readConfig } from "../../lib/aws/settings.ts";
import { Hookrail } from "../../lib/index.ts";
import { FUNCTIONS } from "../../lib/topology.ts";
import { deployed } from "./support/deployed.ts";
import { ACCOUNT, CERTIFICATE, GITHUB_SECRET, newStack, templateOf } from "./support/template.ts";

const KEPT = {
  existingTableName: "kept-table",
  existingBucketName: "kept-bucket",
  existingKeySecretArn: `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:kept-XyZ789`,
};

describe("with every setting given as a string of context", () => {
  const context = {
    ...KEPT,
    ownerEmail: " ada@example.com ",
    ingestDomain: "https://Hooks.Example.com/",
    ingestCertificateArn: CERTIFICATE,
    appDomain: "app.example.com",
    appCertificateArn: CERTIFICATE,
    githubSecretArn: GITHUB_SECRET,
    mailFrom: 'Hookrail "Alerts" <alerts@example.com>',
    allowCidrs: "10.0.0.0/8, 192.168.1.7",
    tenantAllowCidrs: "10.9.0.0/16",
    vpc: "vpc-0a1b2c3d",
    workerConcurrency: "50",
    ingestRateLimit: "5000",
    logRetentionDays: "7",
    verboseLogs: "TRUE",
    dashboard: "true",
  };
  const subnets = [{ subnetId: "subnet-0a1b2c3d", availabilityZone: "us-east-1a", routeTableId: "rtb-0a1b2c3d" }];
  const lookedUp = {
    [`vpc-provider:account=${ACCOUNT}:filter.vpc-id=${context.vpc}:region=us-east-1:returnAsymmetricSubnets=true`]: {
      vpcId: context.vpc,
      availabilityZones: [],
      subnetGroups: [{ name: "Private", type: "Private", subnets }],
    },
  };
  const cdkStack = newStack({ ...context, ...lookedUp }, { env: { account: ACCOUNT, region: "us-east-1" } });
  const stack = deployed(templateOf(propsFromContext(cdkStack), cdkStack));

  test("tells the functions", () => {
    expect(stack.settings()).toMatchObject({
      ownerEmail: "ada@example.com",
      ingestUrl: "https://hooks.example.com",
      appUrl: "https://app.example.com",
      mailFrom: context.mailFrom,
      workerConcurrency: 50,
      verboseLogs: true,
      trafficMetrics: true,
      allowCidrs: ["10.0.0.0/8", "192.168.1.7/32"],
      tenantAllowCidrs: ["10.9.0.0/16"],
      github: { secretId: GITHUB_SECRET, url: "https://github.com", apiUrl: "https://api.github.com" },
    });
  });

  test("has no finding of cdk-nag that is not acknowledged", () => {
    expect(new AwsSolutionsChecks().validateScope(cdkStack).violations).toEqual([]);
  });

  test("serves both domains, and says where their records must point", () => {
    expect(stack.all("ApiGatewayV2::ApiMapping")).toHaveLength(1);
    expect(stack.all("ApiGatewayV2::DomainName")).toMatchObject([{ DomainName: "hooks.example.com" }]);
    expect(stack.all("CloudFront::Distribution")[0].DistributionConfig).toMatchObject({
      Aliases: ["app.example.com"],
      ViewerCertificate: { AcmCertificateArn: CERTIFICATE },
    });
    expect(stack.outputs).toMatchObject({
      IngestUrl: "https://hooks.example.com",
      AppUrl: "https://app.example.com",
      IngestDomainTarget: "GatewayDomain.RegionalDomainName",
      AppDomainTarget: "d111111abcdef8.cloudfront.test",
    });
  });

  test("adopts kept data, and makes no table, key or second bucket", () => {
    expect([...stack.all("DynamoDB::Table"), ...stack.all("SecretsManager::Secret")]).toEqual([]);
    expect(stack.all("S3::Bucket").map(({ name }) => name)).toEqual(["SiteFiles"]);
    expect(stack.settings()).toMatchObject({
      tableName: "kept-table",
      bucketName: "kept-bucket",
      keySecretId: KEPT.existingKeySecretArn,
    });
    expect(stack.grants(stack.lambda("jobs").Role).map(({ resource }) => resource)).toEqual(
      expect.arrayContaining([
        `arn:aws:dynamodb:us-east-1:${ACCOUNT}:table/kept-table/index/due`,
        "arn:aws:s3:::kept-bucket/*",
        KEPT.existingKeySecretArn,
      ]),
    );
  });

  test("puts only the functions that call destinations in the VPC", () => {
    expect(Object.keys(FUNCTIONS).filter((name) => stack.lambda(name).VpcConfig)).toEqual(["api", "deliver", "jobs"]);
  });

  test("raises the limits", () => {
    const caps = stack.all("Lambda::EventSourceMapping").map(({ ScalingConfig }) => ScalingConfig.MaximumConcurrency);
    expect(caps).toEqual([50, 50, 50]);
    expect(stack.all("ApiGatewayV2::Stage")[0].RouteSettings["ANY /ingest/{proxy+}"].ThrottlingRateLimit).toBe(5000);
    expect(new Set(stack.all("Logs::LogGroup").map(({ RetentionInDays }) => RetentionInDays))).toEqual(new Set([7]));
  });

  test("lets mail go out only from the sender's address", () => {
    const conditions = stack.grants(stack.lambda("jobs").Role).flatMap(({ condition }) => condition ?? []);
    expect(conditions).toContainEqual({ StringEquals: { "ses:FromAddress": "alerts@example.com" } });
  });
});

test("takes no setting from the context of the app that it is part of", () => {
  const theirs = { ...KEPT, allowCidrs: "10.0.0.0/8", vpc: { cidr: "10.0.0.0/16" }, ownerEmail: "ada@example.com" };
  expect(templateOf({}, newStack({ ...theirs, cloudFront: false, logRetentionDays: 8 }))).toEqual(templateOf());
});

test("takes an empty string of context for no value, and passes a deploy-time value on", () => {
  const stack = newStack({ mailFrom: " ", cloudFront: "False", allowCidrs: '["10.0.0.0/8","fd00::/8"]' });
  const alarmEmail = new CfnParameter(stack, "Email").valueAsString;
  expect(readConfig(stack, { ...propsFromContext(stack), alarmEmail })).toEqual({
    alarmEmail,
    cloudFront: false,
    allowCidrs: ["10.0.0.0/8", "fd00::/8"],
  });
});

test.each([
  [{ vpc: "vpc-0a1b2c3d" }, "vpc must be a VPC"],
  [{ vpcSubnets: { subnetGroupName: "Private" } }, "vpcSubnets also needs vpc"],
])("refuses the props %j", (props, message) => {
  expect(() => new Hookrail(newStack(), "Hookrail", props)).toThrow(message);
});

test.each([
  [{ ownerEmail: "ada" }, "ownerEmail must be one email address"],
  [{ alarmEmail: "a@example.com,b@example.com" }, "alarmEmail must be one email address"],
  [{ ingestDomain: "hooks.example.com" }, "ingestDomain also needs ingestCertificateArn"],
  [{ appDomain: "example.com/app", appCertificateArn: CERTIFICATE }, "appDomain must be a host name"],
  [{ appDomain: "app.example.com", appCertificateArn: CERTIFICATE.replace("us-east", "eu-west") }, "in us-east-1"],
  [{ ingestDomain: "hooks.example.com", ingestCertificateArn: CERTIFICATE }, "must be a certificate in eu-west-1"],
  [{ cloudFront: "false", appDomain: "app.example.com", appCertificateArn: CERTIFICATE }, "in eu-west-1"],
  [{ cloudFront: "never" }, "cloudFront must be true or false"],
  [{ dashboard: "maybe" }, "dashboard must be true or false"],
  [{ githubSecretArn: "hookrail/github" }, "githubSecretArn must be a secret's full ARN"],
  [{ allowCidrs: "10.0.0.0/33" }, 'allowCidrs holds "10.0.0.0/33"'],
  [{ workerConcurrency: "1" }, "workerConcurrency must be a whole number from 2 to 1000"],
  [{ workerConcurrency: "many" }, "workerConcurrency must be a whole number from 2 to 1000"],
  [{ logRetentionDays: "8" }, "logRetentionDays must be one of 1, 3, 5, 7"],
  [{ vpc: "default" }, "vpc must be the id of a VPC"],
  [{ existingTableName: "kept-table" }, "existingTableName also needs existingBucketName and existingKeySecretArn"],
])("refuses %j", (context, message) => {
  const stack = newStack(context, { env: { region: "eu-west-1" } });
  expect(() => new Hookrail(stack, "Hookrail", propsFromContext(stack))).toThrow(message);
});

test("fits Lambda's 4 KB of environment with the longest names and the most ranges that it accepts", () => {
  const ranges = (count) => Array.from({ length: count }, (_, index) => `100.100.${100 + index}.100/32`);
  const accepts = (count) => {
    try {
      return new Hookrail(newStack(), "Hookrail", { allowCidrs: ranges(count) });
    } catch (error) {
      expect(error.message).toContain("Give allowCidrs fewer, wider ranges");
    }
  };
  let most = 70;
  while (!accepts(most)) most--;
  expect(most).toBeLessThan(70);

  const targetRoles = ranges(40).map((_, index) => `arn:aws:iam::123456789012:role/${index}`);
  const longest = { Table: 255, Bucket: 63, Secret: 256, Queue: 80, ScheduleGroup: 64, Role: 64 };
  const stack = deployed(
    templateOf({ allowCidrs: ranges(most), targetRoles }, newStack({}, { stackName: "S".repeat(128) })),
    ({ type, named }) => named("x".repeat(longest[type.split("::").pop()] ?? 1)),
  );
  const environment = JSON.stringify(stack.lambda("api").Environment.Variables).replaceAll(
    "us-east-1",
    "ap-southeast-7",
  );
  expect(Buffer.byteLength(environment)).toBeLessThanOrEqual(4096);
});

test("shares a stack with a second Hookrail and a VPC of the user's own", () => {
  const stack = newStack();
  new Hookrail(stack, "First", { vpc: new Vpc(stack, "Vpc") });
  new Hookrail(stack, "Second");
  const outputs = Object.keys(Template.fromStack(stack).toJSON().Outputs);
  expect(outputs.filter((name) => name.endsWith("IngestUrl"))).toEqual([
    "IngestUrl",
    expect.stringContaining("Second"),
  ]);
});

test("gives two stacks of one account no name in common", () => {
  const names = (stackName, region) => {
    const stack = deployed(templateOf({}, newStack({}, { stackName, env: { region } })));
    return [
      stack.all("CloudFront::OriginAccessControl")[0].OriginAccessControlConfig.Name,
      stack.all("CloudFront::ResponseHeadersPolicy")[0].ResponseHeadersPolicyConfig.Name,
      stack.all("CloudFront::Function")[0].Name,
      `${stack.all("Scheduler::ScheduleGroup")[0].Name} in ${region}`,
    ];
  };
  const all = [names("One", "us-east-1"), names("Two", "us-east-1"), names("One", "eu-west-1")];
  for (const index of all[0].keys()) expect(new Set(all.map((each) => each[index])).size, all[0][index]).toBe(3);
});
