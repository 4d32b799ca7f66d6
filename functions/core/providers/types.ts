import type { AccountSettings, HmacSettings, SourceSecrets } from "../config/source.ts";
import type { BodyView } from "../message/body-view.ts";
import type { Headers } from "../message/headers.ts";
import type { RequestHead } from "../message/request.ts";
import type { Scope } from "../platform/scope.ts";

/** All that a source knows about checking its requests. */
export interface Verification extends Omit<SourceSecrets, "token"> {
  provider?: string;
  hmac: HmacSettings;
  account?: AccountSettings;
  /** The source's public ingest URL, without a path. */
  url: string;
}

export interface Inbound extends RequestHead {
  body: Buffer;
  view: BodyView;
  receivedAt: number;
  /** Compares in constant time. It also works on a quarantined request, whose credentials are only digests. */
  headerIs(name: string, expected: string): boolean;
}

/** What a type or a key is read from: a request, or one item of a batch. */
export type Content = Omit<Inbound, "receivedAt" | "headerIs"> & { batch?: BodyView };

/** A request as its sender sees it. */
export interface Outgoing {
  method: string;
  url: string;
  headers: Headers;
  body: Buffer;
}

/** In the order in which a check meets them. Of several failures, the latest says most about what is wrong. */
export const STAGES = ["absent", "malformed", "unavailable", "mismatch", "time"] as const;

export interface Failure {
  stage: (typeof STAGES)[number];
  reason: string;
}

export interface Pass {
  signedAt?: number;
  /** What was signed, if that leaves out the body. It is then good for one body only. */
  token?: string;
}

/** What a check compares, in words for a person. It holds nothing that is made from the secret. */
export interface Comparison {
  header: string;
  method: string;
  signed: { part: string; value: string }[];
  received: string[];
}

/** One way of signing requests. */
export interface Scheme {
  /** Tells a provider's schemes apart in the proofs of stored events, so it never changes. */
  name: string;
  /** In lower case: its signature's header, and then any that are there only to be signed. */
  headers?: string[];
  /** Set if its requests carry a time. */
  toleranceSeconds?: number;
  /** The source holds only a public key. */
  isAsymmetric?: boolean;
  /** The header in which the secret itself travels. */
  credentialHeader?: string;
  /** Why this text cannot be the scheme's key, in words that follow the field's name. */
  keyProblem?(secret: string): string | undefined;
  check(request: Inbound, secret: string, url: string): Pass | Failure;
  describe?(request: Inbound, url: string): Comparison;
  /** Does what the provider does. `secret` is the private key, where the scheme has one. */
  sign(request: Outgoing, secret: string, now: number): Outgoing;
  /**
   * Headers that sign a verified request again as of `now`. Only for an HMAC over the body with its time in a header.
   */
  refresh?(request: RequestHead & { body: Buffer }, secret: string, url: string, now: number): Headers;
}

export interface CheckedSource extends Verification {
  project: Scope;
  sourceId: string;
}

export interface Handshake {
  reply: ProviderReply;
  /** Tells the provider that we accept, and gives the reason if that fails. A release or a diagnosis never runs it. */
  confirm?(): Promise<string | undefined>;
}

export type FetchedKeyCheck = (
  request: Inbound,
  source: CheckedSource,
) => Promise<(Pass & { handshake?: Handshake }) | Failure>;

/** Verification with a key that the provider publishes. */
export interface FetchedKeyScheme {
  /** A source that lacks one of these accepts nothing. */
  required: (keyof AccountSettings)[];
  optional?: (keyof AccountSettings)[];
  /** Fetching the key takes the source's secret. */
  needsSecret?: boolean;
  /** In lower case. It is redacted like a scheme's. */
  credentialHeader?: string;
  toleranceSeconds?: number;
  /** It is loaded on first use, so that other sources' cold starts do not pay for it. */
  load(): Promise<{ check: FetchedKeyCheck }>;
}

export interface ProviderReply {
  status: number;
  headers?: Headers;
  body?: string;
}

/** A handshake that brings the secret, and its answer if the source takes it. */
export interface Offer {
  secret: string;
  reply: ProviderReply;
}

/** What a sample event is made for. */
interface SampleInput {
  type: string;
  /** The type's two halves, for providers that send `subject.action` apart. */
  subject: string;
  action?: string;
  /** A UUID. */
  id: string;
  now: number;
}

/** A small event in the provider's shape, for trying a source out. The body is JSON unless it is text or a form. */
export type Sample = [type: string, build: (input: SampleInput) => { headers?: Headers; body: object | string }];

export interface Preset {
  name: string;
  /** Other names that people know it by. */
  aliases?: string[];
  sample: Sample;
  /** What a user of this provider must know. `GET /providers` and the app show them. */
  notes?: string[];
  /** Where it keeps a list of events, which `split: {}` then reads. Blank if the body is that list. */
  batchPath?: string;
  /** What the provider calls the secret, and where a person finds it. */
  secret: [label: string, help: string];
  /** A request passes if any of them accepts it. */
  schemes: Scheme[] | ((settings: HmacSettings) => Scheme[]);
  /** Takes the place of `schemes`. Unless it needs a secret, `secret` describes its first setting. */
  fetchedKey?: FetchedKeyScheme;
  /** Matches another of the provider's credentials that people paste by mistake, and names it. */
  mistake?: [pattern: RegExp, what: string];
  /** For a list of events, the type of each. */
  type?(request: Content): string | Iterable<string | undefined> | undefined;
  /** The type of a list whose items differ, if that is not just `batch`. */
  mixedType?(request: Content): string | undefined;
  /** Only a key that two different events never share. */
  dedupeKey?: string;
  /** Stands in for `dedupeKey` in the kinds of request that lack it. */
  dedupeFallback?(request: Content): string | undefined;
  /** Answers a request that the provider does not sign. Anyone can ask, so the reply must owe nothing to the secret. */
  probe?(request: Inbound, handshakeToken: string | undefined): ProviderReply | Failure | undefined;
  /** Matches the query parameters in which the probe carries the source's handshake token. */
  handshakeTokenIn?: RegExp;
  /** Matches each credential that it puts in a body, in its first group. Such a body is encrypted, and masked for viewers. */
  credentialsInBody?: RegExp;
  /** It chooses the secret and sends it in a handshake, so a source has to be created without one. */
  sendsSecret?: true;
  /** Reads such a handshake, if the source may keep its secret without a person's help. */
  offer?(request: Inbound): Offer | undefined;
  /** Answers a verified request that is not an event. */
  handshake?(request: Inbound, secret: string): ProviderReply | undefined;
  /** The answer to an event, where the usual one would not do. */
  reply?(request: Inbound): ProviderReply | undefined;
  /** The provider sends this with a wrong signature on purpose, to see that it is refused. It raises no alert. */
  isRoutineTest?(request: Inbound): boolean;
  /** Sent with a 401. */
  refusalHeaders?: Headers;
  /** The status that makes the provider stop retrying. It replaces 401 once the request is safe in quarantine. */
  finalRefusalStatus?: number;
  /** The answer to a refused request, where an error in JSON would not do. `isKept` says that it is in quarantine. */
  refusalReply?(request: Inbound, isKept: boolean): ProviderReply | undefined;
}
