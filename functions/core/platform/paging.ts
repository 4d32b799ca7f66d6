import type { Page } from "./table.ts";

/** Goes through all the pages of a list, from `start` on. A page is read only once the one before it is used up. */
export async function* everyItem<T>(
  read: (after: string | undefined) => Promise<Page<T>>,
  start?: string,
): AsyncGenerator<T> {
  let after = start;
  do {
    const page = await read(after);
    yield* page.items;
    after = page.next;
  } while (after !== undefined);
}

/** Stops reading as soon as it has `limit` items, which must be one or more. Fewer means that there are no more. */
export async function firstItems<T>(items: AsyncIterable<T>, limit: number): Promise<T[]> {
  const first: T[] = [];
  for await (const item of items) if (first.push(item) === limit) break;
  return first;
}
