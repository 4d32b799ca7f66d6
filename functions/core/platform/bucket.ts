import { chunks } from "./item.ts";
import { once } from "./once.ts";
import type { Platform } from "./platform.ts";
import type { Page } from "./table.ts";

/** Bytes kept in an item, or the name of the object that holds them. */
export type Blob = Uint8Array | string;

/**
 * Above this, S3 is cheaper. It charges $5.40 a million for the put and the get. Each KB in the table costs $1.25 to
 * write and delete, and more to keep and to read.
 */
const INLINE_BYTES = 4 * 1024;

export class MissingObjectError extends Error {}

/** For a promise's `catch`. Gives `fallback` if an object is gone from the bucket, and throws any other error again. */
export function ifMissing<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof MissingObjectError) return fallback;
    throw error;
  };
}

/** The S3 bucket, for what is too big for the table. */
export class Bucket {
  readonly #name: string;
  readonly #s3;

  constructor(platform: Platform, name: string) {
    this.#name = name;
    // Loaded on first use: most bodies are inline, and this client is the largest.
    this.#s3 = once(async () => {
      const sdk = await import("@aws-sdk/client-s3");
      return { sdk, client: platform.awsClient("s3", sdk.S3Client) };
    });
  }

  async store(name: string, bytes: Uint8Array): Promise<Blob> {
    if (bytes.length <= INLINE_BYTES) return bytes;
    const { sdk, client } = await this.#s3();
    await client.send(new sdk.PutObjectCommand({ Bucket: this.#name, Key: name, Body: bytes }));
    return name;
  }

  async load(blob: Blob): Promise<Uint8Array> {
    if (typeof blob !== "string") return blob;
    const { sdk, client } = await this.#s3();
    const { Body } = await client.send(new sdk.GetObjectCommand({ Bucket: this.#name, Key: blob })).catch((cause) => {
      throw cause instanceof sdk.NoSuchKey ? new MissingObjectError(`Object ${blob} is missing`, { cause }) : cause;
    });
    if (!Body) throw new Error(`Object ${blob} has no body`);
    return Body.transformToByteArray();
  }

  /** Names under `prefix`, in order. */
  async list(prefix: string, after?: string): Promise<Page<string>> {
    const { sdk, client } = await this.#s3();
    const reply = await client.send(
      new sdk.ListObjectsV2Command({ Bucket: this.#name, Prefix: prefix, StartAfter: after }),
    );
    const items = (reply.Contents ?? []).flatMap(({ Key }) => Key ?? []);
    return { items, next: reply.IsTruncated ? items.at(-1) : undefined };
  }

  async removeAll(names: string[]): Promise<void> {
    for (const batch of chunks(names, 1000)) {
      const { sdk, client } = await this.#s3();
      const { Errors = [] } = await client.send(
        new sdk.DeleteObjectsCommand({
          Bucket: this.#name,
          Delete: { Objects: batch.map((Key) => ({ Key })), Quiet: true },
        }),
      );
      if (Errors.length > 0) throw new Error(`S3 kept ${Errors.length} objects: ${Errors[0]?.Code}`);
    }
  }
}
