import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useFeed } from "../../api/feed.ts";
import type { EventFilters, ListedEvent } from "../../api/types.ts";
import { size } from "../../text/units.ts";
import { Badge } from "../../ui/badge.tsx";
import { FeedView } from "../../ui/feed-view.tsx";
import { Activity } from "../../ui/icons.ts";
import { RecordName } from "../../ui/record-name.tsx";
import { Section } from "../../ui/section.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { type Ticks, tickColumn } from "../../ui/ticks.tsx";
import { Time } from "../../ui/time.tsx";
import { EventMarks, EventStatus, eventTitle } from "./status.tsx";

/** `search` goes along to the event's page, so that its way back leads to the same list. */
export function EventLink({ event, search }: { event: ListedEvent; search?: EventFilters }): ReactNode {
  return (
    <span className="flex items-center gap-2">
      <Link to="/events/$id" params={{ id: event.id }} search={search} className="row-link truncate">
        {eventTitle(event)}
      </Link>
      <EventMarks event={event} />
      {event.tenant && (
        <span className="flex max-w-40 max-md:hidden">
          <Badge>{event.tenant}</Badge>
        </span>
      )}
      {event.body_preview && <code className="flex-1 truncate text-muted">{event.body_preview}</code>}
    </span>
  );
}

export function EventTable({
  events,
  search,
  ticks,
}: {
  events: ListedEvent[];
  search?: EventFilters;
  ticks?: Ticks;
}): ReactNode {
  return (
    <Table
      label="Events"
      rows={events}
      rowKey={byId}
      columns={[
        ...tickColumn(ticks, events),
        // An event's status sums up all of its connections, which a list of one connection's events must say.
        { header: search?.on_connection ? "Overall" : "Status", cell: (event) => <EventStatus event={event} /> },
        { header: "Event", grows: true, cell: (event) => <EventLink event={event} search={search} /> },
        { header: "Source", isMinor: true, cell: (event) => <RecordName kind="source" id={event.source_id} /> },
        { header: "ID", isExtra: true, cell: ({ id }) => <code className="text-muted">{id}</code> },
        {
          header: "Size",
          isMinor: true,
          isNumber: true,
          cell: (event) => <span className="text-muted">{size(event.size)}</span>,
        },
        {
          header: "Received",
          // A phone has no room for this beside the boxes.
          isMinor: ticks !== undefined,
          isNumber: true,
          cell: (event) => (
            <span className="text-muted">
              <Time at={event.received_at} />
            </span>
          ),
        },
      ]}
    />
  );
}

export function RecentEvents({ filters = {} }: { filters?: EventFilters }): ReactNode {
  const feed = useFeed<ListedEvent>("events", filters, { size: 10, fillsPage: false });
  return (
    <Section
      title="Recent events"
      actions={
        <span className="flex gap-4">
          {filters.on_connection && (
            <Link to="/deliveries" search={filters} className="link">
              Deliveries on this connection
            </Link>
          )}
          <Link to="/events" search={filters} className="link">
            View all
          </Link>
        </span>
      }
    >
      <FeedView
        feed={{ ...feed, hasMore: false }}
        empty={
          <Empty icon={Activity} title="No recent events">
            They appear here as they arrive.
          </Empty>
        }
      >
        {(events) => <EventTable events={events} search={filters} />}
      </FeedView>
    </Section>
  );
}
