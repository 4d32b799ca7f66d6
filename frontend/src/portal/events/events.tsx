import type { ReactNode } from "react";
import { useDraft } from "../../api/draft.ts";
import { usePages } from "../../api/pages.ts";
import type { TenantEvent } from "../../api/types.ts";
import { FeedView } from "../../ui/feed-view.tsx";
import { Select } from "../../ui/fields.tsx";
import { Inbox } from "../../ui/icons.ts";
import { Empty } from "../../ui/states.tsx";
import { PlaceLink, Screen } from "../frame.tsx";
import { useApplications } from "../reads.ts";
import { EVENT_LOOKS } from "../status.tsx";
import { TenantEventTable } from "./table.tsx";

/** Quick for the first half minute, when someone is most likely waiting for an event that they have just caused. */
const wait = (reads: number): number => (reads <= 6 ? 5000 : 15_000);

export function EventsPage(): ReactNode {
  return (
    <Screen title="Events" about="What has happened in your account, and whether it reached your endpoints.">
      <EventList />
    </Screen>
  );
}

export function EventList({ endpointId }: { endpointId?: string }): ReactNode {
  const filters = useDraft({ status: "", type: "" });
  const feed = usePages<TenantEvent>(
    "events",
    { ...filters.values, endpoint_id: endpointId },
    { size: 20, every: wait },
  );
  const types = new Set(useApplications().data?.sources.flatMap(({ event_types }) => event_types));
  const statuses = Object.entries(EVENT_LOOKS).filter(([status]) => !endpointId || status !== "partial");
  return (
    <div className="space-y-3">
      {(feed.items.length > 0 || filters.isDirty) && (
        <div className="grid max-w-md grid-cols-2 gap-2">
          <Select
            {...filters.bind("status")}
            label="Status"
            hideLabel
            blank="Any status"
            options={statuses.map(([status, [label]]) => [status, status === "failed" ? "Failed or retrying" : label])}
          />
          <Select
            {...filters.bind("type")}
            label="Type"
            hideLabel
            blank="Any type"
            options={[...types].map((name) => [name, name])}
          />
        </div>
      )}
      <FeedView
        feed={feed}
        empty={
          <Empty icon={Inbox} title={filters.isDirty ? "No event matches" : "No events yet"}>
            {!filters.isDirty && "They appear here as they happen."}
          </Empty>
        }
      >
        {(events) => (
          <TenantEventTable
            events={events}
            endpointId={endpointId}
            link={(id, label) => (
              <PlaceLink to={{ view: "event", id }} className="row-link truncate">
                {label}
              </PlaceLink>
            )}
          />
        )}
      </FeedView>
    </div>
  );
}
