import type { ReactNode } from "react";
import type { TenantEvent } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { DeliveryStatus, EventStatus } from "../status.tsx";

interface TableProps {
  events: TenantEvent[];
  /** Shows how each event fared at this endpoint alone. */
  endpointId?: string;
  link(id: string, label: string): ReactNode;
}

export function TenantEventTable({ events, endpointId, link }: TableProps): ReactNode {
  const rows = events.map((event) => ({
    ...event,
    deliveries: event.deliveries.filter(({ endpoint_id }) => !endpointId || endpoint_id === endpointId),
  }));
  return (
    <Table
      label="Events"
      rows={rows}
      rowKey={byId}
      columns={[
        {
          header: "Status",
          cell: (event) =>
            endpointId && event.deliveries[0] ? (
              <DeliveryStatus delivery={event.deliveries[0]} />
            ) : (
              <EventStatus event={event} />
            ),
        },
        {
          header: "Event",
          grows: true,
          cell: ({ id, type, test }) => (
            <span className="flex items-center gap-2">
              {link(id, type ?? "Event")}
              {test && <Badge>Test</Badge>}
            </span>
          ),
        },
        { header: "ID", isMinor: true, cell: ({ id }) => <code className="text-muted">{id}</code> },
        {
          header: "Attempts",
          isMinor: true,
          isNumber: true,
          cell: ({ deliveries }) => deliveries.reduce((sum, { attempts }) => sum + attempts, 0),
        },
        {
          header: "Time",
          isNumber: true,
          cell: ({ received_at }) => (
            <span className="text-muted max-sm:text-xs">
              <Time at={received_at} />
            </span>
          ),
        },
      ]}
    />
  );
}
