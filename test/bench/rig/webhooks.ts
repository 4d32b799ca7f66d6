import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { packBody } from "../../../functions/core/platform/packing.ts";
import { disguise } from "../../../lib/dictionary/disguise.ts";
import { githubPayloads, range, SECRET, seeded, signed } from "../../support/samples.ts";
import { API_HEADERS } from "./api.ts";

export interface Webhook {
  /** By which the receiver knows it: its `X-GitHub-Delivery`, or the `order` in published data. */
  id: string;
  body: Buffer;
  /** Of a published event: what must arrive unchanged, inside the gateway's envelope. */
  data?: string;
  headers: Record<string, string>;
}

const random = seeded(1);

/** Shuffled, so that a phase that its time cuts short has still sent a fair sample. */
export const PAYLOADS = githubPayloads()
  .map(({ name, body }, index) => ({ name, body: disguise(body, String(index)) }))
  .map(({ name, body }) => ({
    place: random(),
    body: Buffer.from(body),
    headers: {
      "x-github-event": name,
      "x-hub-signature": `sha1=${createHmac("sha1", SECRET).update(body).digest("hex")}`,
      ...signed(body),
    },
  }))
  .sort((a, b) => a.place - b.place);

/** Headers are stored, and so paid for. These are all that GitHub sends and API Gateway adds. */
export function githubWebhook(index: number): Webhook {
  const { body, headers } = PAYLOADS[index % PAYLOADS.length];
  const id = randomUUID();
  return {
    id,
    body,
    headers: {
      accept: "*/*",
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/4f2c9ab",
      "x-github-delivery": id,
      "x-github-hook-id": "512873460",
      "x-github-hook-installation-target-id": "879302157",
      "x-github-hook-installation-target-type": "repository",
      ...headers,
      "x-amzn-trace-id": `Root=1-${randomBytes(4).toString("hex")}-${randomBytes(12).toString("hex")}`,
      "x-forwarded-for": `203.0.113.${index % 256}`,
      "x-forwarded-port": "443",
      "x-forwarded-proto": "https",
    },
  };
}

/**
 * Like `githubWebhook`, for a run of only `count`. They are spread evenly over the packed sizes, which set the price.
 */
export async function fairSample(count: number) {
  const sizes = await Promise.all(PAYLOADS.map(async ({ body }) => (await packBody(body)).length));
  const bySize = range(PAYLOADS.length).sort((a, b) => sizes[a] - sizes[b]);
  const chosen = range(count).map((index) => bySize[Math.floor(((index + 0.5) * bySize.length) / count)]);
  chosen.sort((a, b) => a - b);
  return (index: number) => githubWebhook(chosen[index % count]);
}

export const PUBLISHED_TYPE = "order.paid";

/** About 1 KB of JSON, of which half is random. */
export function publishedEvent(tenant?: string): Webhook {
  const id = randomUUID();
  const lines = range(9).map((index) => ({
    id: randomUUID(),
    sku: randomBytes(6).toString("base64url"),
    quantity: 1 + index,
    cents: 100 + randomBytes(2).readUInt16BE(),
    warehouse: "north",
  }));
  const data = JSON.stringify({ order: id, lines });
  const labels = JSON.stringify({ type: PUBLISHED_TYPE, tenant }).slice(0, -1);
  return { id, data, body: Buffer.from(`${labels},"data":${data}}`), headers: API_HEADERS };
}
