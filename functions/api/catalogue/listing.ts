import type { z } from "zod";
import type { Page } from "../../core/platform/table.ts";
import type { Project } from "../../core/project.ts";
import { filteredPage, MAX_REPLY_SIZE, mentions } from "../http/paging.ts";
import { presentEventType } from "./presenter.ts";
import type * as Schema from "./schema.ts";

/** An event type of a source. `id` is the cursor that continues the list after it. */
interface Listed {
  id: string;
  sourceId: string;
  name: string;
}

/** The first `limit` of `types` whose name or description holds `q`. `present` adds what the route's reply has besides. */
export function eventTypePage<Shown>(
  { catalogue }: Project,
  types: Listed[],
  { q, limit }: { q?: string; limit: number },
  present: (entry: z.output<typeof Schema.EventTypeEntry>, sourceId: string) => Shown,
): Promise<{ items: Shown[]; next_cursor: string | null }> {
  async function read(after: string | undefined, count: number): Promise<Page<Listed>> {
    const start = types.findIndex(({ id }) => id === after) + 1;
    const items = types.slice(start, start + count);
    return { items, next: start + count < types.length ? items.at(-1)?.id : undefined };
  }
  async function keep({ sourceId, name }: Listed): Promise<Shown | undefined> {
    const entry = await catalogue.get(sourceId, name);
    return mentions(q, name, entry.description) ? present(presentEventType(name, entry), sourceId) : undefined;
  }
  // Half of the reply is left for the tenant's list of sources.
  return filteredPage({ limit, maxSize: MAX_REPLY_SIZE / 2 }, read, keep);
}
