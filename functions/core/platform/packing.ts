/** How bytes are compressed for the table. These choices are part of the stored format. */
import { promisify } from "node:util";
import {
  brotliDecompress,
  brotliDecompressSync,
  constants,
  deflateRawSync,
  inflateRawSync,
  type ZlibOptions,
  type ZstdOptions,
  zstdCompress,
  zstdDecompress,
  zstdDecompressSync,
} from "node:zlib";
import { DICTIONARY as WEBHOOKS_1 } from "./dictionaries/webhooks-1.ts";
import { foldUrls, unfoldUrls } from "./url-folding.ts";
import { MAX_POOLED_BYTES, ZstdPool } from "./zstd-pool.ts";

/** Text that most heads and attempts contain. With it they shrink enough to save a write unit. Never edit it. */
const DICTIONARY =
  '{"connectionId":"con_","reason":"The routing rule\'s did not match."}"skipped":["proof":"","type":"","tenant":"' +
  '"stripe-signature":"t=,v1=","x-shopify-hmac-sha256":"","cache-control":"no-cache","accept-encoding":"gzip, deflate"' +
  '"x-amzn-trace-id":"Root=1-","x-forwarded-for":"","x-forwarded-port":"443","x-forwarded-proto":"https",' +
  '"host":".execute-api.us-east-1.amazonaws.com","x-github-hook-id":"","x-github-hook-installation-target-id":"' +
  '"x-github-hook-installation-target-type":"repository","x-hub-signature":"sha1=","x-hub-signature-256":"sha256=' +
  '"x-github-delivery":"","x-github-event":"","user-agent":"GitHub-Hookshot/","accept":"*/*","connection":"keep-alive"' +
  '{"method":"POST","path":"/","query":"","headers":{"content-length":"","content-type":"application/json; charset=utf-8"' +
  '{"number":1,"status":"succeeded","destinationId":"dst_","at":1,"durationMs":,"requestHeaders":{' +
  '"x-hookrail-event-id":"evt_","x-hookrail-attempt":"1","x-hookrail-timestamp":"1","x-hookrail-signature":"sha256=' +
  '"webhook-id":"msg_","webhook-timestamp":"1","webhook-signature":"v1,"},"responseStatus":200,"responseBody":""}';

const BARE_DICTIONARY = Buffer.from(DICTIONARY);

/** `context` is text that `value` probably repeats. Unpacking needs the same. */
export function packJson(value: unknown, context = ""): Buffer {
  return deflateRawSync(JSON.stringify(value), jsonOptions(context));
}

export function unpackJson<T>(packed: Uint8Array, context = ""): T {
  return JSON.parse(inflateRawSync(packed, jsonOptions(context)).toString());
}

/**
 * For texts this short, most of the time goes on setting up. A chunk of 2 KB comes from Node's pool, and the default
 * does not. zlib's tables are a quarter of their default size at this `memLevel`.
 */
function jsonOptions(context: string): ZlibOptions {
  return { dictionary: context ? Buffer.from(DICTIONARY + context) : BARE_DICTIONARY, chunkSize: 2048, memLevel: 6 };
}

/**
 * How a body was compressed. Items store this name, so each one stays readable for ever, with the same dictionary.
 * Only release 0.1.0 wrote `brotli`.
 */
export type Packing = "brotli" | "z1";

/** What new bodies are packed with: folded URLs, then zstd with the first dictionary of providers' field names. */
export const PACKING = "z1" satisfies Packing;

/** Below this, handing the work to another thread costs more than doing it. */
const SMALL = 32 * 1024;

/** A body this large goes to S3 however hard it is compressed, and there its size costs little. */
const LARGE = 256 * 1024;

/** The first byte of a body whose URLs were folded before it was compressed. No zstd frame starts with it. */
const FOLDED = 1;

const compressors = new ZstdPool(zstdOptions(MAX_POOLED_BYTES));

/** Packs it as `PACKING`. */
export async function packBody(body: Uint8Array): Promise<Buffer> {
  const folded = body.length < LARGE && foldUrls(Buffer.from(body).toString("latin1"));
  if (!folded) return compress(body);
  return Buffer.concat([Buffer.of(FOLDED), await compress(Buffer.from(folded, "latin1"))]);
}

export async function unpackBody(packed: Uint8Array, packing: Packing): Promise<Buffer> {
  if (packing === "brotli") return (packed.length < SMALL ? brotliDecompressSync : promisify(brotliDecompress))(packed);
  if (packing !== "z1") throw new Error(`A newer release packed this body, as "${packing}"`);
  if (packed[0] !== FOLDED) return decompress(packed);
  const folded = await decompress(packed.subarray(1));
  return Buffer.from(unfoldUrls(folded.toString("latin1")), "latin1");
}

/**
 * Decompresses bodies that are packed as `z1`, and leaves their URLs folded. Most of a call goes on loading the
 * dictionary, so all take one. A Node that stops after the first frame gives fewer than it was asked for.
 */
export function unpackFolded(packed: Uint8Array[]): Buffer[] {
  if (packed.length === 0) return [];
  const frames = packed.map((each) =>
    Buffer.from(each.buffer, each.byteOffset, each.length).subarray(each[0] === FOLDED ? 1 : 0),
  );
  const sizes = frames.map(contentSize);
  const chunkSize = sizes.reduce((total, size) => total + size, constants.Z_MIN_CHUNK);
  const all = zstdDecompressSync(Buffer.concat(frames), { dictionary: WEBHOOKS_1, chunkSize });
  let end = 0;
  return sizes.flatMap((size) => {
    end += size;
    return end <= all.length ? [all.subarray(end - size, end)] : [];
  });
}

/** From a frame's header (RFC 8878, section 3.1.1.1). Ours all state their size, and name no dictionary. */
function contentSize(frame: Buffer): number {
  const descriptor = frame.readUInt8(4);
  const width = 1 << (descriptor >> 6);
  const isSingleSegment = descriptor & 0x20;
  return frame.readUIntLE(isSingleSegment ? 5 : 6, width) + (width === 2 ? 256 : 0);
}

function compress(bytes: Uint8Array): Promise<Buffer> {
  if (bytes.length <= MAX_POOLED_BYTES) return compressors.compress(bytes);
  return promisify(zstdCompress)(bytes, { ...zstdOptions(bytes.length), pledgedSrcSize: bytes.length });
}

function decompress(frame: Uint8Array): Buffer | Promise<Buffer> {
  return (frame.length < SMALL ? zstdDecompressSync : promisify(zstdDecompress))(frame, { dictionary: WEBHOOKS_1 });
}

function zstdOptions(size: number): ZstdOptions {
  const params = {
    // Level 11 takes ten times as long as 9, and saves nothing.
    [constants.ZSTD_c_compressionLevel]: size < LARGE ? 9 : 3,
    // Without the checksum, a slightly wrong dictionary gives different bytes and no error.
    [constants.ZSTD_c_checksumFlag]: 1,
    [constants.ZSTD_c_dictIDFlag]: 0,
  };
  return { dictionary: WEBHOOKS_1, params };
}
