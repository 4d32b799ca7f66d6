import type { Reach } from "../http/address-guard.ts";
import type { Tls } from "../http/tls.ts";
import type { Sealed } from "../platform/vault.ts";
import type { RateLimit } from "../work/rate-window-store.ts";
import type { Auth } from "./auth.ts";
import { type AwsLogin, TARGET_TYPES, targetAt } from "./aws-target.ts";
import type { Configuration } from "./configuration.ts";

export const DESTINATION_TYPES = ["http", ...TARGET_TYPES, "listener"] as const;
export type DestinationType = (typeof DESTINATION_TYPES)[number];

export const FORMATS = ["raw", "slack", "discord", "campfire", "basecamp"] as const;
export type Format = (typeof FORMATS)[number];

export interface DestinationSecrets {
  /** Empty for a listener and for a target. */
  url: string;
  aws?: AwsLogin;
  auth?: Auth;
  tls?: Tls;
  headers: Record<string, string>;
  /** On a tenant's endpoint: what was set through the tenant's routes. Its headers are in `headers` too. */
  ofTenant?: { description?: string; headers: Record<string, string> };
  signingSecret: string;
  /** Newest first. Each still signs until its time. */
  retired?: { signingSecret: string; until: number }[];
  /** The API call that last rotated the secret, so that its repeat does not rotate it again. */
  rotatedBy?: string;
}

export interface Destination extends Configuration {
  kind: "destination";
  name: string;
  /** Set on a target, which is an AWS resource and has no URL. */
  arn?: string;
  secrets: Sealed<"destination", DestinationSecrets>;
  timeoutSeconds: number;
  rateLimit?: RateLimit;
  maxConcurrency?: number;
  /** It has sent a `Retry-After`, so until then each delivery looks whether it is held. It is no setting. */
  checkHoldUntil?: number;
  format: Format;
  /** The event's path and query are appended to the URL. */
  forwardPath?: true;
  /** Set on a listener, which pulls its deliveries and has no URL. */
  listener?: { seenAt: number };
  /** The tenant whose endpoint this is. Its URL is then held to the tenants' allowed ranges. Empty once that is erased. */
  tenant?: string;
}

export function typeOf({ arn, listener }: Pick<Destination, "arn" | "listener">): DestinationType {
  if (listener) return "listener";
  return arn ? targetAt(arn).type : "http";
}

export function reachOf({ tenant }: Pick<Destination, "tenant">): Reach {
  return tenant === undefined ? "team" : "tenant";
}
