import type { ReactNode } from "react";
import type { Query } from "../api/client.ts";
import { type PagesOptions, usePages } from "../api/pages.ts";
import type { Kind, Records } from "../api/records.ts";
import { FeedView } from "./feed-view.tsx";
import { useSearchBox } from "./search-box.tsx";
import { FEW_ITEMS } from "./searchable.tsx";

interface ListProps<Item> extends Pick<PagesOptions<Item>, "route" | "size" | "every"> {
  /** The key under which the API's replies hold the items. */
  name: string;
  /** Of the search box. */
  label: string;
  filter?: Query;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

/** A list of any length, paged and searched on the server. For one that is already in memory, see `Searchable`. */
export function SearchedList<Item>({ name, label, filter, empty, children, ...paging }: ListProps<Item>): ReactNode {
  const search = useSearchBox(label);
  const pages = usePages<Item>(name, { ...filter, q: search.text }, paging);
  return (
    <div className="space-y-3">
      {(pages.items.length > FEW_ITEMS || search.isUsed) && <div className="max-w-xs">{search.box}</div>}
      <FeedView
        feed={pages}
        more="Show more"
        empty={search.text ? <p className="text-muted">Nothing matches.</p> : empty}
      >
        {children}
      </FeedView>
    </div>
  );
}

export function RecordList<K extends Kind>({
  kind,
  ...list
}: { kind: K } & Omit<ListProps<Records[K]>, "name" | "label">): ReactNode {
  return <SearchedList {...list} name={`${kind}s`} label={`Find a ${kind}`} />;
}
