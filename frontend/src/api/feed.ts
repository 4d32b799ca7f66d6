import { useWorkspace } from "../workspace/workspace.ts";
import { type Page, type Paged, pageOf, type Query } from "./client.ts";
import { type Followed, follow, type Listing, type Row } from "./follow.ts";
import { type Pages, type PagesOptions, usePages } from "./pages.ts";

/** Quick for the first minute, when someone is most likely waiting for an event that they have just sent. */
const usualWait = (reads: number): number => (reads <= 12 ? 5000 : 10_000);

/** Limits a search to the latest events, so that opening a filtered list is quick and cheap however long the history. */
export const RECENT_ONLY = { scan_limit: "5000" };

/** A newest-first list that keeps itself current. */
export function useFeed<Item extends Row>(
  name: "events" | "quarantined_webhooks",
  filters: Query,
  { size = 50, every = usualWait, fillsPage = true }: Omit<PagesOptions<Item>, "route" | "readFirst"> = {},
): Pages<Item> {
  const { api } = useWorkspace();
  function readFirst(previous: Page<Item> | undefined, signal: AbortSignal): Promise<Page<Item>> {
    async function list(changes: Query): Promise<Listing<Item>> {
      type Reply = Record<typeof name, Item[]> & Paged & { as_of: string; unfinished?: string[] };
      const reply = await api.read<Reply>(
        `/${name}`,
        { ...filters, ...changes, ...RECENT_ONLY, limit: String(size) },
        signal,
      );
      return {
        ...pageOf<Item, typeof name>(reply, name),
        asOf: Date.parse(reply.as_of),
        unfinished: reply.unfinished ?? [],
      };
    }
    return follow(previous as Followed<Item> | undefined, list, size, Date.now());
  }
  return usePages(name, filters, { size, every, fillsPage, readFirst });
}
