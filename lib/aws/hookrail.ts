import { CfnOutput, Names, Stack } from "aws-cdk-lib";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import type { ISecurityGroup } from "aws-cdk-lib/aws-ec2";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { Alarms } from "./alarms.ts";
import { Configuration } from "./configuration/configuration.ts";
import type {
  ConnectionProps,
  DestinationProps,
  HookrailDestination,
  HookrailSource,
  SourceProps,
} from "./configuration/props.ts";
import { newDashboard } from "./dashboard.ts";
import { environmentOf } from "./environment.ts";
import { Functions } from "./functions.ts";
import { Gateway } from "./gateway.ts";
import { Messaging } from "./messaging.ts";
import { Pages } from "./pages.ts";
import type { GrantOptions, HookrailProps, TargetResource, TargetRole } from "./props.ts";
import { Schedule } from "./schedule.ts";
import { readConfig } from "./settings.ts";
import { Site } from "./site.ts";
import { Storage } from "./storage.ts";
import { Targets } from "./targets.ts";

/**
 * The whole webhook gateway. Changing its id, or moving it, gives it a new and empty table unless you adopt the old data
 * with `existingTableName`. For the same reason, the ids of its children never change.
 */
export class Hookrail extends Construct {
  /** The base of ingest URLs, which is also the output `IngestUrl`. */
  readonly ingestUrl: string;
  /** The admin app, and the API under `/api/v1`. It is also the output `AppUrl`. */
  readonly appUrl: string;
  /** Holds configuration, events and deliveries. It outlives the stack, as do `bucket` and `key`. */
  readonly table: ITable;
  /** Holds the bodies that are too large for the table. */
  readonly bucket: IBucket;
  /** Encrypts the table's secrets. Never rotate it, and keep a copy: the table is unusable without it. */
  readonly key: ISecret;
  /** Gets the alarms about Hookrail itself. */
  readonly alarmTopic: ITopic;
  /** `ingest` receives webhooks, `api` is the REST API, `deliver` sends, and `jobs` does heavy and background work. */
  readonly functions: Record<"ingest" | "api" | "deliver" | "jobs", IFunction>;
  /** With a `vpc`: the group that requests come from, which private destinations must let through. */
  readonly securityGroup?: ISecurityGroup;

  readonly #targets: Targets;
  readonly #configuration: Configuration;

  constructor(scope: Construct, id: string, props: HookrailProps = {}) {
    super(scope, id);
    const config = readConfig(this, props);
    const storage = new Storage(this, "Storage", config);
    const messaging = new Messaging(this, "Messaging");
    const gateway = new Gateway(this, "Gateway", config);
    const site =
      config.cloudFront === false
        ? new Pages(this, "Pages", config, gateway)
        : new Site(this, "Site", config, gateway.host);
    // A rollback cannot delete the protected table, so it is made only after what a new account may be refused.
    if (site instanceof Site) storage.table.node.addDependency(site.distribution);

    this.#targets = new Targets(this, "Targets");
    const urls = { ingestUrl: gateway.url, appUrl: site.url };
    const environment = environmentOf(config, storage, messaging, urls, this.#targets.secretId);
    const compute = new Functions(this, "Functions", { config, storage, messaging, environment });
    const { all: functions, securityGroup } = compute;
    gateway.route(functions);
    // The id is the one that release 0.1.0 deployed.
    new Schedule(this, "Chores", messaging, functions.jobs);

    const { queues, deadLetters } = messaging;
    const watched = { tableName: storage.table.tableName, api: gateway.api, functions, queues, deadLetters };
    const alarms = new Alarms(this, "Alarms", config, watched);
    if (config.dashboard) newDashboard(this, "Dashboard", watched, alarms.all);

    this.#targets.serve(this, [functions.deliver, functions.jobs, functions.api]);
    for (const role of config.targetRoles ?? []) this.#targets.allowRole(role as TargetRole);
    this.#configuration = new Configuration(this, {
      functions: compute,
      targets: this.#targets,
      ingestUrl: gateway.url,
      after: [storage, gateway],
    });

    this.ingestUrl = gateway.url;
    this.appUrl = site.url;
    this.table = storage.table;
    this.bucket = storage.bucket;
    this.key = storage.key;
    this.alarmTopic = alarms.topic;
    this.functions = functions;
    this.securityGroup = securityGroup;

    this.#output({
      IngestUrl: this.ingestUrl,
      AppUrl: this.appUrl,
      OperatorFunction: functions.api.functionName,
      KeptTableName: this.table.tableName,
      KeptBucketName: this.bucket.bucketName,
      KeptKeySecretArn: this.key.secretArn,
      AlarmTopicArn: this.alarmTopic.topicArn,
      IngestDomainTarget: gateway.domain?.regionalDomainName,
      AppDomainTarget: site.domainTarget,
      SecurityGroupId: securityGroup?.securityGroupId,
    });
  }

  /**
   * Lets destinations deliver to a queue, topic, event bus, function, Kinesis stream or bucket, with no role or keys of
   * their own. Gives the `arn` to create the destination with.
   *
   * The grants are listed in a Secrets Manager secret ($0.40 a month), which exists only once there is one. A new grant
   * takes up to a minute to reach the workers. One that is taken away fails its deliveries with `auth_failed` as quickly.
   */
  grantTarget(resource: TargetResource, options: GrantOptions = {}): string {
    return this.#targets.grant(resource, options);
  }

  /**
   * Declares a source in the project that the gateway started with. Each deployment applies what the app declares, and
   * undoes edits that were made elsewhere. A source that you remove from the app answers 404.
   *
   * @param key Its identity: up to 100 letters, digits, `.`, `-` and `_`. Under another key it is a new source, with a
   * new URL. A key that a configuration file or another stack manages is refused.
   */
  addSource(key: string, props: SourceProps = {}): HookrailSource {
    return this.#configuration.addSource(key, props);
  }

  /**
   * Declares a destination, with a `url` or a `target`. If that changes, the destination is replaced: its connections
   * and their backlog move to the new one, which gets a new signing secret unless you give one.
   *
   * @param key Its identity, as for `addSource`.
   */
  addDestination(key: string, props: DestinationProps): HookrailDestination {
    return this.#configuration.addDestination(key, props);
  }

  /**
   * Declares a connection, which delivers the source's events to the destination. One that you remove from the app takes
   * no new events, and is kept with both its ends until its deliveries have finished. A new `tenant` is refused,
   * because it would cancel deliveries.
   */
  connect(source: HookrailSource, destination: HookrailDestination, props: ConnectionProps = {}): void {
    this.#configuration.connect(source, destination, props);
  }

  /** Scripts read outputs by their exact names, so these belong to the stack. A name that is taken gets a prefix. */
  #output(values: Record<string, string | undefined>): void {
    const stack = Stack.of(this);
    for (const [name, value] of Object.entries(values)) {
      if (value) new CfnOutput(stack, stack.node.tryFindChild(name) ? Names.uniqueId(this) + name : name, { value });
    }
  }
}
