import { ArnFormat, Lazy, Names, Resource, SecretValue, Stack, Token } from "aws-cdk-lib";
import { ArnPrincipal, CompositePrincipal, Effect, PolicyStatement, Role } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct, type IConstruct } from "constructs";
import { type AwsTarget, parseTarget } from "../../functions/core/config/aws-target.ts";
import type { Allowlist } from "../../functions/core/transports/aws/allowlist.ts";
import { targetPolicy } from "../../functions/core/transports/aws/policy.ts";
import { acknowledge } from "./acknowledge.ts";
import type { GrantOptions, TargetResource, TargetRole } from "./props.ts";
import { readProjects, SettingsError } from "./settings.ts";

/**
 * What destinations may reach on AWS. It adds nothing to the stack until a role is listed or a target is granted.
 * The functions read the list from a secret, which they know only by its name, so that the list can name them.
 */
export class Targets extends Construct {
  /** Absent from the functions' settings while there is no list. */
  readonly secretId = Lazy.string({ produce: () => this.#secret && this.#secretName });
  readonly #secretName = `${Names.uniqueResourceName(this, { maxLength: 40 })}/list`;
  readonly #list: Allowlist = { roles: [], targets: [], principals: [], own: [] };
  #senders: IFunction[] = [];
  readonly #readers: IFunction[] = [];
  #own: Arns[] = [];
  #secret: Secret | undefined;
  #role: Role | undefined;

  /** Call it once `gateway` has all of its resources, which no destination may name. `senders` deliver or check. */
  serve(gateway: Construct, senders: IFunction[]): void {
    const own = gateway.node.findAll().flatMap(arnsOf);
    this.#own = [...new Map(own.map((arns) => [this.#resolved(arns[0]), arns])).values()];
    this.#senders = senders;
    this.#readers.push(...senders);
    this.#list.principals = senders.flatMap(({ role }) => role?.roleArn ?? []);
    this.#list.own = this.#own.map(([arn]) => arn);
  }

  /** For a function that checks destinations against the list, and sends nothing. */
  letRead(reader: IFunction): void {
    this.#readers.push(reader);
    if (this.#secret) this.#allowReading([reader]);
  }

  allowRole({ roleArn, projects }: TargetRole): void {
    this.#list.roles.push({ arn: roleArn, projects });
    this.#letAssume(roleArn);
  }

  grant(resource: TargetResource, options: GrantOptions): string {
    const target = targetOf(resource, options.prefix);
    const granted = this.#resolved(targetOf(resource).arn);
    if (this.#list.own.some((arn) => this.#resolved(arn) === granted)) {
      throw new SettingsError("grantTarget was given one of Hookrail's own resources, which no destination may reach.");
    }
    this.#list.targets.push({ arn: target.arn, projects: readProjects(options.projects) });
    this.#role ??= this.#newRole();
    // The resource's own `grant…` would also edit its key's policy, which ties the two stacks together both ways.
    for (const statement of targetPolicy(target).Statement) this.#role.addToPolicy(PolicyStatement.fromJson(statement));
    return target.arn;
  }

  /** Two tokens for one resource are different strings. */
  #resolved(arn: string): string {
    return JSON.stringify(Stack.of(this).resolve(arn));
  }

  #newRole(): Role {
    const role = new Role(this, "Role", {
      description: "Sends to the targets that were granted to Hookrail, and can do nothing else",
      assumedBy: new CompositePrincipal(...this.#list.principals.map((arn) => new ArnPrincipal(arn))),
    });
    // In case a resource of ours is granted under another name, which synthesis cannot see.
    role.addToPolicy(new PolicyStatement({ effect: Effect.DENY, actions: ["*"], resources: this.#own.flat() }));
    acknowledge(role, { IAM5: "Objects get their names at run time, and a target's own service chooses its KMS key." });
    this.#list.targetRoleArn = role.roleArn;
    this.#letAssume(role.roleArn);
    return role;
  }

  #letAssume(roleArn: string): void {
    this.#secret ??= this.#newSecret();
    allow(this.#senders, "sts:AssumeRole", roleArn);
  }

  #newSecret(): Secret {
    const stack = Stack.of(this);
    const secret = new Secret(this, "List", {
      secretName: this.#secretName,
      description: "The roles and targets that Hookrail's projects may use. Each deployment rewrites it.",
      secretStringValue: SecretValue.unsafePlainText(stack.toJsonString(Lazy.any({ produce: () => this.#list }))),
    });
    acknowledge(secret, { SMG4: "It holds only ARNs." });
    this.#allowReading(this.#readers);
    return secret;
  }

  #allowReading(readers: IFunction[]): void {
    const resourceName = `${this.#secretName}-??????`;
    const place = { service: "secretsmanager", resource: "secret", arnFormat: ArnFormat.COLON_RESOURCE_NAME };
    allow(readers, "secretsmanager:GetSecretValue", Stack.of(this).formatArn({ ...place, resourceName }));
  }
}

function allow(functions: IFunction[], action: string, resource: string): void {
  for (const each of functions) each.addToRolePolicy(new PolicyStatement({ actions: [action], resources: [resource] }));
}

/** A resource's ARN, and the pattern of what is inside it. */
type Arns = [arn: string, ...inside: string[]];

const INSIDE = { tableArn: ["/*"], bucketArn: ["/*"], functionArn: [":*"], queueArn: [], topicArn: [] };

function arnsOf(construct: IConstruct): Arns[] {
  if (!Resource.isResource(construct)) return [];
  return Object.entries(INSIDE).flatMap(([name, endings]): Arns[] => {
    const arn = (construct as unknown as Record<string, unknown>)[name];
    return typeof arn === "string" ? [[arn, ...endings.map((ending) => arn + ending)]] : [];
  });
}

export function targetOf(resource: TargetResource, typedPrefix?: string): Pick<AwsTarget, "type" | "arn" | "prefix"> {
  if ("bucketArn" in resource) {
    const prefix = typedPrefix === undefined ? undefined : folderOf(typedPrefix);
    return { type: "s3", arn: prefix ? `${resource.bucketArn}/${prefix}` : resource.bucketArn, prefix };
  }
  if (typedPrefix !== undefined) throw new SettingsError("grantTarget takes a prefix only with a bucket.");
  if ("queueArn" in resource) return { type: "sqs", arn: resource.queueArn };
  if ("topicArn" in resource) return { type: "sns", arn: resource.topicArn };
  if ("eventBusArn" in resource) return { type: "eventbridge", arn: resource.eventBusArn };
  if ("functionArn" in resource) return { type: "lambda", arn: resource.functionArn };
  if ("streamArn" in resource) return { type: "kinesis", arn: resource.streamArn };
  throw new SettingsError("grantTarget takes a queue, topic, event bus, function, Kinesis stream or bucket.");
}

/** A blank one is refused, because an unset variable must not grant the whole bucket. */
function folderOf(typed: string): string {
  if (Token.isUnresolved(typed)) return typed;
  const parsed = parseTarget(`arn:aws:s3:::bucket/${typed.trim().replace(/^\//, "")}`);
  if (typeof parsed !== "string" && parsed.prefix) return parsed.prefix;
  throw new SettingsError(`grantTarget's prefix must be a folder such as webhooks/stripe, not "${typed}".`);
}
