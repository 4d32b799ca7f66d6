import type { z } from "zod";
import { type Destination, typeOf } from "../../core/config/destination.ts";
import { urlProblem } from "../../core/http/address-guard.ts";
import { detectFormat } from "../../core/payload/chat.ts";
import { invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type { RateLimit } from "../../core/work/rate-window-store.ts";
import { type Managed, managementOf } from "../configuration/management.ts";
import { unmasked } from "../http/masking.ts";
import { patched } from "../http/patch.ts";
import { requireApplicable } from "./applicability.ts";
import { awsLoginOf, requireSigningAccess } from "./aws-input.ts";
import { authAndTlsOf, forwardPathOf } from "./http-settings.ts";
import type * as Schema from "./schema.ts";

export type Given = z.output<typeof Schema.DestinationUpdate> & Managed;

export const DEFAULT_TIMEOUT_SECONDS = 10;
export const MAX_PER_SECOND = 100;

export function blankDestination(
  project: Project,
  name: string,
  url: string,
  signingSecret: string,
  position?: string,
): Destination {
  const id = project.runtime.ids.short("dst", position);
  return {
    ...project.destinations.key(id),
    kind: "destination",
    id,
    name,
    secrets: project.seal("destination", { url, headers: {}, signingSecret }),
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    format: detectFormat(url),
    createdAt: project.now(),
    updatedAt: project.now(),
  };
}

/** Where a new destination leads: to a URL, or else to an ARN. */
export async function addressOf(project: Project, { url, arn }: Given): Promise<{ url: string; arn?: string }> {
  if (arn === null && url === undefined) throw invalid("arn", "must not be empty");
  if (url && arn) throw invalid("arn", "cannot be given together with url");
  if (arn) return { url: "", arn };
  if (!url) throw invalid("url", "is required, unless there is an arn");
  const problem = /^(arn|s3):/i.test(url)
    ? "is an AWS resource; give it as arn"
    : await urlProblem(project.runtime, url);
  if (problem) throw invalid("url", problem);
  return { url };
}

export function edited(project: Project, destination: Destination, given: Given): Destination {
  const secrets = project.open("destination", destination.secrets);
  const address = { url: secrets.url, arn: destination.arn ?? "" };
  for (const name of ["url", "arn"] as const) {
    if (given[name] === undefined || (given[name] ?? "") === address[name]) continue;
    throw invalid(name, "cannot be changed; create a new destination and move the connection to it");
  }
  const type = typeOf(destination);
  requireApplicable(type, given);
  const known = [secrets, ...(secrets.retired ?? [])].map(({ signingSecret }) => signingSecret);
  if (given.signing_secret && !known.includes(given.signing_secret)) {
    throw invalid("signing_secret", "can be set only on create; rotate it instead");
  }
  const headers = patched(given.headers, secrets.headers, (own) => unmasked("headers", own, secrets.headers)) ?? {};
  const aws = patched(given.aws, secrets.aws, (login) => awsLoginOf(login, secrets.aws));
  const { auth, tls } = authAndTlsOf(given, { ...secrets, headers }, project.now());
  if (type === "http") requireSigningAccess(aws, auth?.type === "aws_sigv4" ? auth.service : undefined);
  const format = patched(given.format, destination.format) ?? detectFormat(secrets.url);
  return {
    ...destination,
    ...managementOf(destination, given, type === "listener" || destination.tenant !== undefined),
    name: given.name ?? destination.name,
    secrets: project.seal("destination", { ...secrets, headers, aws, auth, tls }),
    timeoutSeconds: patched(given.timeout_seconds, destination.timeoutSeconds) ?? DEFAULT_TIMEOUT_SECONDS,
    rateLimit: rateLimitOf(given, destination.rateLimit),
    maxConcurrency: patched(given.max_concurrency, destination.maxConcurrency),
    format,
    forwardPath: forwardPathOf(given, destination, format),
  };
}

function rateLimitOf(given: Given, current: RateLimit | undefined): RateLimit | undefined {
  const count = patched(given.rate_limit, current?.count);
  const period = patched(given.rate_limit_period, current?.period) ?? "second";
  if (given.rate_limit_period && given.rate_limit === undefined && !current) {
    throw invalid("rate_limit_period", "needs a rate_limit");
  }
  if (count === undefined) return undefined;
  if (period === "second" && count > MAX_PER_SECOND) {
    throw invalid("rate_limit", `must be at most ${MAX_PER_SECOND} when rate_limit_period is second`);
  }
  return { count, period };
}
