import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Destination } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { Plus, Send } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { ManagedBadge } from "../../ui/managed.tsx";
import { Page } from "../../ui/page.tsx";
import { RecordList } from "../../ui/searched-list.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { FORMATS, KINDS, rateLimit } from "./labels.ts";

export function Destinations(): ReactNode {
  const { canEdit } = useWorkspace();
  return (
    <Page
      title="Destinations"
      about="The endpoints that events are delivered to."
      actions={
        canEdit && (
          <ButtonLink to="/destinations/new" kind="primary">
            <Plus />
            New destination
          </ButtonLink>
        )
      }
    >
      <RecordList
        kind="destination"
        empty={
          <Empty icon={Send} title="No destinations yet">
            A destination is a URL of yours, of a customer's, or of a chat room, or a queue, function or bucket on AWS.
          </Empty>
        }
      >
        {(destinations) => <DestinationTable destinations={destinations} />}
      </RecordList>
    </Page>
  );
}

/** It shows only hosts, because the rest of a URL is often a credential. */
function DestinationTable({ destinations }: { destinations: Destination[] }): ReactNode {
  return (
    <Table
      label="Destinations"
      rows={destinations}
      rowKey={byId}
      columns={[
        {
          header: "Name",
          grows: true,
          cell: (destination) => (
            <>
              <Link to="/destinations/$id" params={{ id: destination.id }} className="row-link">
                {destination.name}
              </Link>{" "}
              <ManagedBadge record={destination} isShort />
            </>
          ),
        },
        {
          header: "Goes to",
          cell: ({ type, url, arn }) => (
            <span className="flex items-center gap-2">
              {type !== "http" && <Badge tone="info">{KINDS[type].label}</Badge>}
              <code className="text-muted">{arn?.split(":").slice(5).join(":") ?? URL.parse(url ?? "")?.host}</code>
            </span>
          ),
        },
        { header: "Format", isMinor: true, cell: ({ format }) => FORMATS[format] },
        {
          header: "Rate limit",
          isMinor: true,
          cell: (destination) => rateLimit(destination) ?? <span className="text-muted">None</span>,
        },
      ]}
    />
  );
}
