import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import pMap from "p-map";

export const SECRET = "a signing secret";

/** A source's settings for GitHub's way of signing, spelled out. */
export const HMAC_SOURCE = {
  verification_secret: SECRET,
  verification_header: "X-Hub-Signature-256",
  verification_signature_prefix: "sha256=",
};

export function signed(body: string | Buffer, secret = SECRET) {
  return { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
}

/** The payloads of `@octokit/webhooks-examples`, as GitHub would send them. */
export function githubPayloads(): { name: string; body: string }[] {
  const definitions = createRequire(import.meta.url)("@octokit/webhooks-examples");
  return definitions.flatMap(({ name, examples }) =>
    examples.map((example) => ({ name, body: JSON.stringify(example) })),
  );
}

/**
 * `npm test` spans many small pages with a few items. With FULL_SIZE=1 the same tests use the product's own sizes, and
 * the costliest cases run too.
 */
export const IS_FULL_SIZE = process.env.FULL_SIZE === "1";

export function range(count: number) {
  return Array.from({ length: count }, (_, index) => index);
}

/** Runs `work` for 0 to `count - 1`, sixteen at a time. */
export function inParallel<T>(count: number, work: (index: number) => Promise<T>) {
  return pMap(range(count), work, { concurrency: 16 });
}

export function retries(max_attempts: number, interval = 1) {
  return { retry_policy: { strategy: "linear", interval, max_attempts } };
}

/** Numbers from 0 to 1 that repeat from run to run. */
export function seeded(seed: number | string) {
  let count = 0;
  return () => createHmac("sha256", String(seed)).update(String(count++)).digest().readUInt32BE() / 2 ** 32;
}
