/** The `updatedAt` of a changed record. It rises even within one millisecond, because it is part of the record's ETag. */
export function touched({ updatedAt }: { updatedAt: number }, now: number): number {
  return Math.max(now, updatedAt + 1);
}
