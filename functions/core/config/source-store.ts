/** A source is the first item of a partition of its own, and its connections follow it there. */
import type { Connection } from "./connection.ts";
import { RecordStore } from "./record-store.ts";
import type { Source } from "./source.ts";

export class Sources extends RecordStore<Source> {
  protected readonly prefix = "src";

  /** One read for an ingest source and all of its connections. An application's source may have too many for that. */
  async forIngest(id: string): Promise<{ source: Source; connections: Connection[] } | undefined> {
    let source: Source | undefined;
    const connections: Connection[] = [];
    for await (const item of this.scope.table.walk<Source | Connection>(this.key(id).pk)) {
      if (item.kind === "source") source = item;
      else if (!item.deleted) connections.push(item);
      if (!source || source.deleted || source.eventTypes) return undefined;
    }
    return source && { source, connections };
  }
}
