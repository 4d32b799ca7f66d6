/** Undoes a body's compression. */
import { brotliDecompressSync, inflateRawSync, unzipSync, zstdDecompressSync } from "node:zlib";
import type { Headers } from "./headers.ts";

export const MAX_INFLATED_BYTES = 16 * 1024 * 1024;

/** Each can yield the whole limit, so their number bounds the work. */
const MAX_CODINGS = 3;

type Decoder = (bytes: Buffer, options: { maxOutputLength: number }) => Buffer;

/** The first that succeeds counts. `deflate` should have a zlib header, and many senders leave it out. */
const DECODERS = new Map<string, Decoder[]>([
  ["gzip", [unzipSync]],
  ["x-gzip", [unzipSync]],
  ["deflate", [unzipSync, inflateRawSync]],
  ["br", [brotliDecompressSync]],
  ["zstd", [zstdDecompressSync]],
]);

/** The bytes as they are, if they are not compressed, are damaged, or would pass the limit. */
export function inflated(bytes: Buffer, headers: Headers, limit = MAX_INFLATED_BYTES): Buffer {
  return codingsOf(bytes, headers).reduceRight((input, coding) => decoded(input, coding, limit), bytes);
}

/** The compressions that were applied to a body, in order. */
export function codingsOf(bytes: Buffer, headers: Headers): string[] {
  const named = headers["content-encoding"]?.toLowerCase().split(",") ?? [];
  const declared = named.map((name) => name.trim()).filter((name) => DECODERS.has(name));
  return declared.length > 0 ? declared.slice(-MAX_CODINGS) : codingsByMagic(bytes);
}

/** These two formats name themselves in their first bytes, so they are read without a Content-Encoding too. */
function codingsByMagic(bytes: Buffer): string[] {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return ["gzip"];
  return bytes.length > 4 && bytes.readUInt32BE() === 0x28b52ffd ? ["zstd"] : [];
}

function decoded(bytes: Buffer, coding: string, maxOutputLength: number): Buffer {
  for (const decode of DECODERS.get(coding) ?? []) {
    try {
      return decode(bytes, { maxOutputLength });
    } catch {}
  }
  return bytes;
}
