import { randomBytes } from "node:crypto";

const POOL_BYTES = 4096;

let pool = Buffer.alloc(0);

/** Like `randomBytes`, whose cost is per call and not per byte. Each event needs several short values. */
export function pooledRandomBytes(length: number): Buffer {
  if (pool.length < length) pool = randomBytes(Math.max(length, POOL_BYTES));
  const bytes = pool.subarray(0, length);
  pool = pool.subarray(length);
  return bytes;
}
