import type { Page } from "../../core/platform/table.ts";

/** One call reads about this many records at most, however rarely its filter matches. */
export const MAX_READ = 2000;
const LARGEST_READ = 100;

/** Lambda returns at most 6 MB, and escapes our JSON once more. This leaves room for the base64 of a full body. */
export const MAX_REPLY_SIZE = 6_000_000;

export function replySize(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(JSON.stringify(value)));
}

/** Fills a page with the items that pass `keep`, which gives the form to list them in, or undefined. */
export async function filteredPage<T extends { id: string }, Shown>(
  { cursor, limit, maxSize = MAX_REPLY_SIZE }: { cursor?: string; limit: number; maxSize?: number },
  read: (after: string | undefined, limit: number) => Promise<Page<T>>,
  keep: (item: T) => Shown | undefined | Promise<Shown | undefined>,
): Promise<{ items: Shown[]; next_cursor: string | null }> {
  const items: Shown[] = [];
  let after = cursor;
  let size = 0;
  // One more than fits shows whether a page follows. The reads grow only if the filter drops records.
  let count = limit + 1;
  for (let total = 0; total < MAX_READ; ) {
    const page = await read(after, count);
    total += count;
    count = Math.min(4 * count, LARGEST_READ);
    const shown = await Promise.all(page.items.map(keep));
    for (const [index, { id }] of page.items.entries()) {
      const item = shown[index];
      if (item !== undefined) {
        size += replySize(item);
        if (items.length === limit || size > maxSize) return { items, next_cursor: after ?? null };
        items.push(item);
      }
      after = id;
    }
    after = page.next;
    if (after === undefined) break;
  }
  return { items, next_cursor: after ?? null };
}

export function isNamed(wanted: string | undefined, name: string | undefined): boolean {
  return wanted === undefined || wanted.toLowerCase() === name?.toLowerCase();
}

/** Whether any of `texts` holds `part`, in any letter case. */
export function mentions(part: string | undefined, ...texts: (string | undefined)[]): boolean {
  const folded = (text: string): string => text.normalize().toLowerCase();
  return part === undefined || texts.some((text) => text !== undefined && folded(text).includes(folded(part)));
}

/** Reads a list's pages, or with `ids`, which are sorted, only those records. */
export function pagesOf<T>(
  store: { get(id: string): Promise<T | undefined>; page(after: string | undefined, limit: number): Promise<Page<T>> },
  ids: string[] | undefined,
): (after: string | undefined, limit: number) => Promise<Page<T>> {
  return async (after, limit) => {
    if (!ids) return store.page(after, limit);
    const rest = ids.filter((id) => id > (after ?? ""));
    const items = await Promise.all(rest.slice(0, limit).map((id) => store.get(id)));
    return {
      items: items.flatMap((item) => (item ? [item] : [])),
      next: rest.length > limit ? rest[limit - 1] : undefined,
    };
  };
}
