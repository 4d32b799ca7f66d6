/**
 * The props of `addSource`, `addDestination` and `connect`. They are the API's fields, under the API's names, and the
 * OpenAPI document describes each. A value may be a CDK token.
 */
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import type { z } from "zod";
import type { ConnectionEntry, DestinationEntry, SourceEntry } from "../../../functions/api/configuration/schema.ts";
import type { GrantOptions, TargetResource } from "../props.ts";

/**
 * A Secrets Manager secret in the stack's region. The template holds only its name. It is read only by a deployment that
 * changes one of the stack's records, so after you store a new value, give its `versionId` and deploy.
 *
 * Plain text is refused for verification and signing secrets, logins, `tls.key`, `transformation_env`, headers such as
 * `Authorization` or `X-Api-Key`, a URL with a login, and a chat service's URL. Any other URL or header may be a secret.
 */
export type SecretReference =
  | ISecret
  | {
      readonly secret: ISecret;
      /** For a secret that is a JSON object: the field to use. */
      readonly jsonField?: string;
      /** Changing it makes the next deployment read the secret again. @default the current version */
      readonly versionId?: string;
    };

type SecretName = `${string}secret` | `${string}token` | "password" | "secret_access_key";

/** These hold no secret as a rule, but can: a URL with a token in it, or a header with a key. */
export const MAY_HOLD_SECRETS = ["url", "headers", "auth", "tls", "aws", "refetch", "transformation_env"] as const;

type OrSecret<T> = T extends string
  ? string extends T
    ? string | SecretReference
    : T
  : T extends object
    ? { readonly [Name in keyof T]: Name extends SecretName ? SecretReference | "" : OrSecret<T[Name]> }
    : T;

type Settings<Schema extends z.ZodType, Input = Partial<z.input<Schema>>> = {
  readonly [Name in keyof Input]: Name extends SecretName
    ? SecretReference | null
    : Name extends (typeof MAY_HOLD_SECRETS)[number]
      ? OrSecret<Input[Name]>
      : Input[Name];
};

/** The fields of `POST /sources`. `name` is the key unless given. */
export type SourceProps = Settings<typeof SourceEntry>;

/**
 * The fields of `POST /destinations`. `name` is the key unless given. A new `signing_secret` is refused until you have
 * rotated the destination to it.
 */
export interface DestinationProps extends Settings<typeof DestinationEntry>, Pick<GrantOptions, "prefix"> {
  /**
   * In place of a `url`: the resource to deliver to. Hookrail is granted access to it, as by `grantTarget`.
   *
   * Removing the destination removes that grant, so the deployment is refused while it has unfinished deliveries. Keep
   * the resource, and call `grantTarget` on it until its backlog is gone. Changing the target needs no such step. A rollback
   * cannot be refused: the backlog is then paused, and goes on once the grant is back.
   */
  readonly target?: TargetResource;
}

/** The fields of `POST /connections`. */
export interface ConnectionProps
  extends Omit<Settings<typeof ConnectionEntry>, "source" | "destination" | "reply_source" | "status"> {
  /**
   * Its identity. Under another key, with the same two ends, it is renamed.
   * @default the source's key, a hyphen, and the destination's
   */
  readonly key?: string;
  /**
   * `disabled` is refused, because it would cancel deliveries.
   * @default it keeps the status that it has, and a new connection is active
   */
  readonly status?: "active" | "paused";
  /** The source that gets the destination's replies as events: the API's `reply_source_id`. */
  readonly reply_source?: HookrailSource;
}

export interface HookrailSource {
  readonly kind: "source";
  readonly key: string;
  /**
   * A token for the ingest URL. The URL is a credential, so CloudFormation learns it only if the app reads this. In an
   * output, or passed to another stack, it is shown to everyone who may describe the stack.
   *
   * After a rotation it is the old URL, until a deployment changes a record. A `target` cannot use it, because each
   * would wait for the other.
   */
  readonly url: string;
}

export interface HookrailDestination {
  readonly kind: "destination";
  readonly key: string;
}
