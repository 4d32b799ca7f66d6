import type { ReactNode } from "react";
import { usePages } from "../../api/pages.ts";
import type { EventFilters, ListedDelivery } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { FeedView, Liveness } from "../../ui/feed-view.tsx";
import { type Option, Select } from "../../ui/fields.tsx";
import { type Filters, TimeFilter, useFilters } from "../../ui/filters.tsx";
import { SearchX } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { Picker } from "../../ui/picker.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { RetryAllButton } from "../events/bulk.tsx";
import { EventLink } from "../events/event-table.tsx";
import { DeliveryStatus, destinationName } from "../events/status.tsx";

export const DELIVERY_FILTERS = ["outcome", "on_connection", "sent_to", "from", "to"] as const;

const OUTCOMES: Option[] = [
  ["any", "Any outcome"],
  ["delivered", "Delivered"],
  ["failed", "Failed"],
  ["pending", "Pending"],
];

/** What a figure of the metrics counts. */
export function DeliveriesPage(): ReactNode {
  const { canEdit } = useWorkspace();
  const filters = useFilters(DELIVERY_FILTERS);
  const query = { outcome: "any", ...filters.values };
  const list = usePages<ListedDelivery>("deliveries", query);
  return (
    <Page
      title="Deliveries"
      back={["Metrics", "/metrics"]}
      badges={<Liveness feed={{ ...list, isLive: false }} />}
      about="Each as metrics count it, by its latest attempt. Metrics can be a minute behind, and also count events that are past retention."
      actions={canEdit && ["any", "failed"].includes(query.outcome) && <RetryAllButton filters={query} />}
    >
      <DeliveryFilters filters={filters} outcome={query.outcome} />
      <FeedView feed={list} empty={<Empty icon={SearchX} title="No deliveries match" />}>
        {(deliveries) => (
          <>
            <p className="font-medium">
              {list.hasMore && "The newest "}
              {count(deliveries.length, "delivery", "deliveries")}
            </p>
            <DeliveryTable deliveries={deliveries} search={query} />
          </>
        )}
      </FeedView>
    </Page>
  );
}

function DeliveryFilters({ filters, outcome }: { filters: Filters; outcome: string }): ReactNode {
  const { on_connection: connectionId = "", sent_to: destinationId = "" } = filters.values;
  return (
    <search aria-label="Filter deliveries" className="grid items-end gap-2 sm:grid-cols-2 xl:grid-cols-5">
      <Select label="Outcome" options={OUTCOMES} value={outcome} onChange={(outcome) => filters.set({ outcome })} />
      <Picker
        kind="connection"
        label="Connection"
        blank="Any connection"
        value={connectionId}
        onChange={(id) => filters.set({ on_connection: id })}
      />
      <Picker
        kind="destination"
        label="Sent to"
        blank="Any destination"
        value={destinationId}
        onChange={(id) => filters.set({ sent_to: id })}
      />
      <TimeFilter filters={filters} name="from" />
      <TimeFilter filters={filters} name="to" />
    </search>
  );
}

function DeliveryTable({ deliveries, search }: { deliveries: ListedDelivery[]; search: EventFilters }): ReactNode {
  return (
    <Table
      label="Deliveries"
      rows={deliveries}
      rowKey={({ event, connection_id: id }) => event.id + id}
      columns={[
        { header: "Status", cell: (delivery) => <DeliveryStatus delivery={delivery} /> },
        { header: "Event", grows: true, cell: ({ event }) => <EventLink event={event} search={search} /> },
        { header: "Destination", cell: (delivery) => <Wrapped>{destinationName(delivery)}</Wrapped> },
        {
          header: "Connection",
          isMinor: true,
          cell: ({ connection_id: id }) => <RecordName kind="connection" id={id} />,
        },
        { header: "Attempts", isNumber: true, isMinor: true, cell: ({ attempts }) => attempts.toLocaleString() },
        {
          header: "Received",
          isNumber: true,
          isMinor: true,
          cell: ({ event }) => (
            <span className="text-muted">
              <Time at={event.received_at} />
            </span>
          ),
        },
      ]}
    />
  );
}
