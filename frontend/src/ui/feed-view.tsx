import type { ReactNode } from "react";
import type { Pages } from "../api/pages.ts";
import { Badge } from "./badge.tsx";
import { Button } from "./button.tsx";
import { LoaderCircle, RefreshCw } from "./icons.ts";
import { Failure, Loading } from "./states.tsx";
import { Time } from "./time.tsx";

interface FeedProps<Item> {
  feed: Pages<Item>;
  empty: ReactNode;
  /** The label of the button that reads on, in a list that is not ordered by time. */
  more?: string;
  children(items: Item[]): ReactNode;
}

export function FeedView<Item>({ feed, empty, more, children }: FeedProps<Item>): ReactNode {
  const { items, error, isSearching, isStopped, searchedTo } = feed;
  const showsProgress = searchedTo !== undefined && (isSearching || isStopped) && !error;
  return (
    <div className="space-y-3">
      {error && <Failure error={error} retry={feed.restart} />}
      {items.length > 0 ? children(items) : !isSearching && !isStopped && !error && empty}
      {showsProgress ? <SearchProgress feed={feed} searchedTo={searchedTo} /> : isSearching && <Loading />}
      {feed.hasMore && !isSearching && !showsProgress && !error && (
        <div className="text-center">
          <Button onClick={feed.more}>{more ?? "Show older"}</Button>
        </div>
      )}
    </div>
  );
}

function SearchProgress({ feed, searchedTo }: { feed: Pages<unknown>; searchedTo: string }): ReactNode {
  const { items, isSearching } = feed;
  return (
    <div className="panel sticky bottom-3 flex items-center justify-between gap-3 px-4 py-2">
      <p role="status" className="flex items-center gap-2">
        {isSearching && <LoaderCircle className="shrink-0 animate-spin text-muted" />}
        <span>
          {isSearching ? "Searching." : "Stopped."} {items.length || "Nothing"} found back to <Time at={searchedTo} />.
        </span>
      </p>
      {/* Two buttons, so that a double click on one does not press the other. */}
      <span className="flex gap-2">
        <Button disabled={isSearching} onClick={feed.more}>
          Go on
        </Button>
        <Button disabled={!isSearching} onClick={feed.stop}>
          Stop
        </Button>
      </span>
    </div>
  );
}

export function Liveness({ feed }: { feed: Pages<unknown> }): ReactNode {
  if (feed.isLive) return <Badge tone="good">Live</Badge>;
  return (
    <Button kind="quiet" onClick={feed.restart}>
      <RefreshCw />
      Not live. Refresh
    </Button>
  );
}
