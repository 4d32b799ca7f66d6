import { Stack } from "aws-cdk-lib";
import { Construct } from "constructs";
import type { Kind } from "../../../functions/api/configuration/schema.ts";
import { requireApplicable } from "../../../functions/api/destinations/applicability.ts";
import type { Declaration, Entry } from "../../../functions/api/stack/protocol.ts";
import { invalid } from "../../../functions/core/platform/refusal.ts";
import { SettingsError } from "../settings.ts";
import { targetOf } from "../targets.ts";
import { checkEntry, checking } from "./checks.ts";
import type { ConnectionProps, DestinationProps, HookrailDestination, HookrailSource, SourceProps } from "./props.ts";
import { Provider, type ProviderProps } from "./provider.ts";
import { accessTo, separateSecrets } from "./secrets.ts";

type End = HookrailSource | HookrailDestination;

/** Collects the records that a CDK app declares into one document. It adds nothing to the stack until there is one. */
export class Configuration {
  readonly #scope: Construct;
  readonly #props: ProviderProps;
  readonly #declaration: Declaration = { document: { sources: {}, destinations: {}, connections: {} }, secrets: [] };
  readonly #ends = new Set<End>();
  #provider: Provider | undefined;

  constructor(scope: Construct, props: ProviderProps) {
    this.#scope = scope;
    this.#props = props;
  }

  addSource(key: string, props: SourceProps): HookrailSource {
    const provider = checking("source", key, () => this.#add("source", key, { ...props, name: props.name ?? key }));
    let url: string | undefined;
    return this.#remember({
      kind: "source",
      key,
      get url() {
        url ??= provider.urlOf(key);
        return url;
      },
    });
  }

  addDestination(key: string, props: DestinationProps): HookrailDestination {
    const { target, prefix, ...settings } = props;
    checking("destination", key, () => {
      if (Construct.isConstruct(props as unknown)) throw invalid("", "takes its resource as { target: resource }");
      if (prefix !== undefined && !target) throw invalid("prefix", "needs a bucket as the target");
      const clash = target && (["url", "arn", "aws"] as const).find((name) => settings[name]);
      if (clash) throw invalid(clash, "cannot be given together with a target");
      const resource = target && targetOf(target, prefix);
      if (resource) requireApplicable(resource.type, separateSecrets(settings).entry);
      this.#add("destination", key, { ...settings, name: props.name ?? key, ...(resource && { arn: resource.arn }) });
      if (target) this.#props.targets.grant(target, { prefix });
    });
    return this.#remember({ kind: "destination", key });
  }

  connect(source: HookrailSource, destination: HookrailDestination, props: ConnectionProps): void {
    const ends = { source: this.#keyOf("source", source), destination: this.#keyOf("destination", destination) };
    const { key = `${ends.source}-${ends.destination}`, reply_source: replies, ...settings } = props;
    checking("connection", key, () => {
      const [twin] = Object.entries(this.#declaration.document.connections).filter(
        ([, other]) => other.source === ends.source && other.destination === ends.destination,
      );
      if (twin) throw invalid("", `joins the same source and destination as connections.${twin[0]}`);
      this.#add("connection", key, { ...settings, ...ends, reply_source: replies && this.#keyOf("source", replies) });
    });
  }

  #add(kind: Kind, key: string, settings: Entry): Provider {
    const entries = this.#declaration.document[`${kind}s`];
    if (Object.hasOwn(entries, key)) throw invalid("", "is declared twice");
    const separated = separateSecrets(settings);
    checkEntry(kind, separated);

    this.#provider ??= new Provider(this.#scope, "Configuration", this.#props, this.#declaration);
    for (const found of separated.secrets) {
      const { secretId, grants } = accessTo(Stack.of(this.#scope), found);
      const { path, jsonField, versionId } = found;
      for (const grant of grants) this.#provider.lambda.addToRolePolicy(grant);
      this.#declaration.secrets.push({ path: [`${kind}s`, key, ...path], secretId, jsonField, versionId });
    }
    entries[key] = separated.entry;
    return this.#provider;
  }

  #remember<T extends End>(end: T): T {
    this.#ends.add(end);
    return end;
  }

  #keyOf(kind: End["kind"], end: End): string {
    if (this.#ends.has(end) && end.kind === kind) return end.key;
    throw new SettingsError(`connect takes a source and then a destination, both added to this Hookrail.`);
  }
}
