import type { HmacSettings, Source, SourceSecrets } from "../../core/config/source.ts";
import { isCredential } from "../../core/message/headers.ts";
import { invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { keyProblem, splitPath, toleranceOf } from "../../core/providers/catalogue.ts";
import { hmacScheme } from "../../core/providers/schemes/hmac.ts";
import { headersIn } from "../../core/providers/schemes/signature.ts";
import { secretHeaders, verificationOf } from "../../core/providers/verification.ts";
import { checkAccount } from "./account.ts";

/** In seconds. Only a preset whose own default is longer may have more. */
export const MAX_TOLERANCE = 604_800;

/** `source` is the source before the change. `next` and `secrets` are what would be stored. */
export function checkSource(project: Project, source: Source, next: Source, secrets: SourceSecrets): void {
  const { secret } = secrets;
  if (source.eventTypes && !next.eventTypes)
    throw invalid("event_types", "cannot be removed from an application's source");
  if (next.eventTypes && (!source.eventTypes || next.provider || secret || next.dedupe)) {
    throw invalid("event_types", "belong to an application's source, which has no provider, secret or dedupe window");
  }
  if (!next.eventTypes && (next.envelope === false || next.svixHeaders)) {
    throw invalid(next.svixHeaders ? "svix_headers" : "envelope", "applies only to an application's source");
  }
  if (next.eventTypes && next.bodyFormat === "auto") {
    throw invalid("body_format", "does not apply to an application's source, whose events are JSON objects");
  }
  if (next.typeKey) checkTypeKey(next, next.typeKey);
  if (next.split) checkSplit(next, splitPath(next));
  if (next.reply && next.eventTypes)
    throw invalid("reply", "does not apply to an application's source, which has no ingest URL");
  if (next.searchKeys) checkSearchKeys(next.searchKeys, secretHeaders(verificationOf(project, next)));
  checkVerification(source, next, secrets);
}

function checkVerification({ hmac }: Source, next: Source, secrets: SourceSecrets): void {
  const { secret } = secrets;
  if (secrets.previousSecret && !secret) throw invalid("verification_previous_secret", "needs a verification_secret");
  const tolerance = next.hmac.toleranceSeconds;
  if (next.provider && tolerance && tolerance !== hmac.toleranceSeconds && !toleranceOf(next.provider)) {
    throw invalid("verification_tolerance_seconds", `does not apply to ${next.provider}, which signs no timestamp`);
  }
  const longest = Math.max(MAX_TOLERANCE, (next.provider && toleranceOf(next.provider)) || 0);
  if (tolerance && tolerance > longest) throw invalid("verification_tolerance_seconds", `must be at most ${longest}`);
  const { secretEncoding = "text" } = next.hmac;
  if (next.provider && secretEncoding !== "text") {
    throw invalid(
      "verification_secret_encoding",
      `does not apply to ${next.provider}, whose preset reads the secret itself`,
    );
  }
  if (!next.provider && secret) checkHmacSettings(next.hmac);
  checkAccount(next, secrets);
  checkKeys(next, secrets);
}

function checkTypeKey({ provider, eventTypes }: Source, key: string): void {
  if (provider) throw invalid("type_key", "is for a source without a provider; set it to null");
  if (eventTypes) throw invalid("type_key", "does not apply to an application's source, whose events are given a type");
  if (isCredential(key.toLowerCase(), [])) throw invalid("type_key", "is a credential, which is redacted on arrival");
}

/** Keys are read from each item, so one that goes through the list would find nothing. */
function checkSplit({ eventTypes, typeKey, dedupe, searchKeys = [] }: Source, path: string | undefined): void {
  if (eventTypes)
    throw invalid("split", "does not apply to an application's source, which publishes one event at a time");
  const list = path === undefined ? "*." : `${path}.*.`;
  const keys = { type_key: [typeKey], "dedupe.key": [dedupe?.key], search_keys: searchKeys };
  for (const [field, given] of Object.entries(keys)) {
    const key = given.find((each) => each?.startsWith(list));
    if (key)
      throw invalid(field, `is read from each item when the source splits batches; use ${key.slice(list.length)}`);
  }
}

function checkSearchKeys(keys: string[], credentials: string[]): void {
  const secret = keys.find((key) => isCredential(key.toLowerCase(), credentials));
  if (secret) throw invalid("search_keys", `cannot have ${secret}, a credential that is redacted on arrival`);
}

function checkKeys({ provider, hmac }: Source, { secret, previousSecret }: SourceSecrets): void {
  const keys = { verification_secret: secret, verification_previous_secret: previousSecret };
  for (const [field, key] of Object.entries(keys)) {
    const problem = key && (provider ? keyProblem(provider, key) : hmacScheme(hmac).keyProblem?.(key.trim()));
    if (problem) throw invalid(field, problem);
  }
}

function checkHmacSettings(hmac: HmacSettings): void {
  if (!hmac.header)
    throw invalid("verification_header", "is required with a verification_secret, unless there is a provider");
  const own = [hmac.header.toLowerCase()];
  const hidden = headersIn(hmac.payloadTemplate ?? "").find((name) => isCredential(name.toLowerCase(), own));
  if (hidden)
    throw invalid(
      "verification_payload_template",
      `cannot name ${hidden}, which is a credential or the signature itself`,
    );
  if (hmac.timestampHeader || (hmac.timestampKey && hmac.headerFormat === "kv")) return;
  const needsTime = "needs a verification_timestamp_header, or the kv format with a verification_timestamp_key";
  if (hmac.payloadTemplate?.includes("{timestamp}")) throw invalid("verification_payload_template", needsTime);
  if (hmac.toleranceSeconds) throw invalid("verification_tolerance_seconds", needsTime);
}
