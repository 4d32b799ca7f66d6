import type { ReactNode } from "react";
import { CopyAsCurl } from "../../request/copy-as-curl.tsx";
import { Origin } from "../../request/origin.tsx";
import { RequestView } from "../../request/request.tsx";
import { useFilters } from "../../ui/filters.tsx";
import { usePathId } from "../../ui/links.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { Section } from "../../ui/section.tsx";
import { DELIVERY_FILTERS } from "../deliveries/deliveries.tsx";
import { EVENT_FILTERS } from "../events/filter-bar.tsx";
import { EventMarks, EventStatus, eventTitle } from "../events/status.tsx";
import { BatchNotice } from "./batch.tsx";
import { Deliveries } from "./deliveries.tsx";
import { EraseButton } from "./erase.tsx";
import { useEvent } from "./reads.ts";

export function EventPage(): ReactNode {
  const search = useFilters([...EVENT_FILTERS, ...DELIVERY_FILTERS]).values;
  const { query, attempts } = useEvent(usePathId());
  return (
    <DetailPage
      title="Event"
      back={search.outcome ? ["Deliveries", "/deliveries", search] : ["Events", "/events", search]}
      query={query}
    >
      {({ event }, frame) => (
        <Page
          {...frame}
          title={eventTitle(event)}
          badges={
            <>
              <EventStatus event={event} />
              <EventMarks event={event} />
            </>
          }
          about={<Origin request={event} />}
          actions={
            <>
              <CopyAsCurl request={event} />
              <EraseButton event={event} />
            </>
          }
        >
          <div key={event.id} className="grid items-start gap-5 xl:grid-cols-2">
            <Section title="Deliveries">
              <div className="space-y-3">
                <BatchNotice event={event} />
                {event.status !== "split" && <Deliveries event={event} attempts={attempts} />}
              </div>
            </Section>
            <RequestView request={event} />
          </div>
        </Page>
      )}
    </DetailPage>
  );
}
