/**
 * Compresses small inputs with zstd streams that are kept and used again. A new stream first indexes its dictionary,
 * which takes four times as long as compressing a typical body. Each write to these streams ends a frame, so every
 * result stands alone. When a frame ends exactly where Node's output chunk does, an empty frame follows it, which
 * readers pass over.
 */
import { constants, createZstdCompress, type ZstdCompress, type ZstdOptions } from "node:zlib";

/** The output is collected only once it is whole, so it must fit the stream's buffer of 64 KiB. */
export const MAX_POOLED_BYTES = 32 * 1024;

/** A stream holds about a megabyte. */
const MAX_IDLE = 16;

export class ZstdPool {
  readonly #options: ZstdOptions;
  readonly #idle: ZstdCompress[] = [];

  constructor(options: ZstdOptions) {
    this.#options = { ...options, flush: constants.ZSTD_e_end, highWaterMark: 2 * MAX_POOLED_BYTES } as ZstdOptions;
  }

  async compress(bytes: Uint8Array): Promise<Buffer> {
    const stream = this.#idle.pop() ?? createZstdCompress(this.#options);
    const { promise: written, resolve, reject } = Promise.withResolvers<void>();
    stream.on("error", reject).write(bytes, (error) => (error ? reject(error) : resolve()));
    await written;
    const frame: Buffer = stream.off("error", reject).read(stream.readableLength);
    if (this.#idle.length < MAX_IDLE) this.#idle.push(stream);
    else stream.destroy();
    return frame;
  }
}
