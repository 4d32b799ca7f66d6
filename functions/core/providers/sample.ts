/** Plays the provider: makes a webhook that a source with the same preset and secret accepts. */
import { randomUUID } from "node:crypto";
import { BodyView } from "../message/body-view.ts";
import { keyProblem, PRESET_IDS, type PresetId, presetIdOf, presetOf, schemesOf } from "./catalogue.ts";
import type { Outgoing, Scheme } from "./types.ts";

export interface SampleOptions {
  provider: string;
  /** For Discord, SendGrid and `whpk_` sources, the private key. */
  secret: string;
  /** The ingest URL as the source shows it, since some providers sign it. */
  url: string;
  /** Replaces the example. It is sent unchanged, except that Linear and Mailgun add a field of their own. */
  body?: string | Uint8Array;
  /** As the gateway would show it, such as `pull_request.opened`. It cannot change a `body` that is given. */
  type?: string;
  now: number;
}

/** Throws an error that is meant for people if the provider, the secret or the body will not do. */
export function signedRequest({ provider, secret, url, body, type, now }: SampleOptions): Outgoing {
  const id = presetIdOf(provider);
  if (!id) throw new Error(`"${provider}" is not a known provider. Use one of: ${PRESET_IDS.join(", ")}.`);
  checkSignable(id);

  const [usual, build] = presetOf(id).sample;
  const [, subject = "", action] = /^([^.]*)(?:\.(.*))?$/s.exec(type ?? usual) ?? [];
  const example = build({ type: type ?? usual, subject, action, id: randomUUID(), now });
  const isText = typeof example.body === "string" || example.body instanceof URLSearchParams;
  const bytes = Buffer.from(body ?? (isText ? String(example.body) : JSON.stringify(example.body)));
  const isJson = new BodyView(bytes).json !== undefined;
  const otherType = /^[\w.%-]+=\S*\s*$/.test(bytes.toString()) ? "application/x-www-form-urlencoded" : "text/plain";
  const headers = { "content-type": isJson ? "application/json" : otherType, ...example.headers };

  const key = secret.trim();
  return schemeFor(id, key).sign({ method: "POST", url, headers, body: bytes }, key, now);
}

export function checkSignable(provider: string): void {
  const id = presetIdOf(provider);
  if (!id || !presetOf(id).fetchedKey) return;
  throw new Error(
    `Hookrail cannot sign for ${presetOf(id).name}, which keeps its private key. Send a test event from the app instead.`,
  );
}

function schemeFor(provider: PresetId, key: string): Scheme {
  if (key === "") throw new Error("The secret is blank.");
  const schemes = schemesOf({ provider, hmac: {} });
  const isKeyPair = /^(wh[sp]k_|-----)/.test(key) || schemes.every(({ isAsymmetric }) => isAsymmetric);
  const scheme = schemes.find((each) => (each.isAsymmetric ? isKeyPair : !each.keyProblem?.(key)));
  if (!scheme) throw new Error(`The secret ${keyProblem(provider, key)}.`);
  return scheme;
}
