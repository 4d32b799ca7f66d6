import type { ReactNode } from "react";
import { useFeed } from "../../api/feed.ts";
import type { ListedEvent } from "../../api/types.ts";
import { capitalised } from "../../text/labels.ts";
import { Button } from "../../ui/button.tsx";
import { FeedView, Liveness } from "../../ui/feed-view.tsx";
import { type Filters, useFilters } from "../../ui/filters.tsx";
import { Activity, SearchX } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Page } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { TickedBar, useTicks } from "../../ui/ticks.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { RefusedNotice } from "../quarantine/refused-notice.tsx";
import { EventActions } from "./bulk.tsx";
import { EventTable } from "./event-table.tsx";
import { EVENT_FILTERS, FilterBar, wholeWebhookId } from "./filter-bar.tsx";
import { ruleProblem } from "./rule-filter.tsx";

export function Events(): ReactNode {
  const { canEdit } = useWorkspace();
  const filters = useFilters(EVENT_FILTERS);
  const feed = useFeed<ListedEvent>("events", filters.values);
  const ticks = useTicks(filters.values);
  const { q, source_id, from, to, ...eventOnly } = filters.values;
  const mayBeRefused = (q || source_id) && Object.keys(eventOnly).length === 0;
  const mistake = ruleProblem(filters, feed.error);
  const pastedId = /^evt_[0-9A-Z]{26,27}$/.exec(q?.trim() ?? "")?.[0];
  return (
    <Page
      title="Events"
      badges={<Liveness feed={feed} />}
      actions={
        canEdit && (
          <fieldset disabled={ticks.ids.length > 0} className="contents">
            <EventActions filters={filters.values} />
          </fieldset>
        )
      }
    >
      <FilterBar filters={filters} />
      {pastedId && (
        <Notice
          tone="info"
          title="That is an event's ID, and the search reads only bodies and URLs"
          action={
            <ButtonLink to="/events/$id" params={{ id: pastedId }}>
              Open the event
            </ButtonLink>
          }
        />
      )}
      {q && wholeWebhookId(q.trim()) && (
        <Notice
          tone="info"
          title="That looks like the webhook-id of a delivery"
          action={<Button onClick={() => filters.set({ q: undefined, webhook_id: q.trim() })}>Find its event</Button>}
        />
      )}
      {mayBeRefused && (
        <RefusedNotice
          filters={{ q, source_id, from, to }}
          title="Some matching requests were refused, and never became events"
        />
      )}
      {mistake ? (
        <Notice tone="bad" role="alert" title="The rule cannot be used">
          {capitalised(mistake)}.
        </Notice>
      ) : (
        <FeedView feed={feed} empty={<NoEvents filters={filters} />}>
          {(events) => <EventTable events={events} search={filters.values} ticks={canEdit ? ticks : undefined} />}
        </FeedView>
      )}
      <TickedBar ticks={ticks} noun="event">
        <EventActions filters={filters.values} ticks={ticks} />
      </TickedBar>
    </Page>
  );
}

function NoEvents({ filters }: { filters: Filters }): ReactNode {
  if (filters.isSet) {
    return (
      <Empty
        icon={SearchX}
        title="No events match"
        action={<Button onClick={filters.clear}>Clear the filters</Button>}
      />
    );
  }
  return (
    <Empty icon={Activity} title="No events yet" action={<ButtonLink to="/sources">See the sources</ButtonLink>}>
      Requests to a source's ingest URL appear here as they arrive. Those that fail verification go to quarantine.
    </Empty>
  );
}
