import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useFeed } from "../../api/feed.ts";
import type { EventFilters, Quarantined } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { FeedView, Liveness } from "../../ui/feed-view.tsx";
import { SourceFilter, TextFilter, TimeFilter, useFilters } from "../../ui/filters.tsx";
import { ShieldCheck } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { TickedBar, type Ticks, tickColumn, useTicks } from "../../ui/ticks.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { QuarantineActions } from "./bulk.tsx";

export const QUARANTINE_FILTERS = ["q", "source_id", "from", "to"] as const;

export function Quarantine(): ReactNode {
  const filters = useFilters(QUARANTINE_FILTERS);
  const feed = useFeed<Quarantined>("quarantined_webhooks", filters.values);
  const { canEdit } = useWorkspace();
  const ticks = useTicks(filters.values);
  return (
    <Page
      title="Quarantine"
      badges={<Liveness feed={feed} />}
      about="Requests that failed verification. None is delivered unless it is released."
      actions={
        canEdit && (
          <fieldset disabled={ticks.ids.length > 0} className="contents">
            <QuarantineActions filters={filters.values} />
          </fieldset>
        )
      }
    >
      <search
        aria-label="Filter quarantine"
        className="grid items-end gap-2 sm:grid-cols-2 md:grid-cols-[3fr_2fr_2fr_2fr] md:grid-flow-col"
      >
        <TextFilter filters={filters} name="q" label="Search bodies" />
        <SourceFilter filters={filters} hideLabel={false} />
        <TimeFilter filters={filters} name="from" />
        <TimeFilter filters={filters} name="to" />
        {filters.isSet && (
          <Button kind="quiet" onClick={filters.clear}>
            Clear
          </Button>
        )}
      </search>
      <FeedView
        feed={feed}
        empty={
          <Empty icon={ShieldCheck} title={filters.isSet ? "No refused requests match" : "Nothing is in quarantine"} />
        }
      >
        {(requests) => <RefusedTable requests={requests} search={filters.values} ticks={canEdit ? ticks : undefined} />}
      </FeedView>
      <TickedBar ticks={ticks} noun="request">
        <QuarantineActions filters={filters.values} ticks={ticks} />
      </TickedBar>
    </Page>
  );
}

function RefusedTable({
  requests,
  search,
  ticks,
}: {
  requests: Quarantined[];
  search: EventFilters;
  ticks?: Ticks;
}): ReactNode {
  return (
    <Table
      label="Quarantined requests"
      rows={requests}
      rowKey={byId}
      columns={[
        ...tickColumn(ticks, requests),
        {
          header: "Reason",
          grows: true,
          cell: ({ id, reason }) => (
            <Link to="/quarantine/$id" params={{ id }} search={search} className="row-link">
              {reason}
            </Link>
          ),
        },
        { header: "Source", isMinor: true, cell: (request) => <RecordName kind="source" id={request.source_id} /> },
        {
          header: "Request",
          grows: true,
          isMinor: true,
          cell: (request) => (
            <code className="text-muted">
              {request.http_method} {request.path} {request.body_preview}
            </code>
          ),
        },
        {
          header: "Received",
          isNumber: true,
          cell: (request) => (
            <span className="text-muted">
              <Time at={request.received_at} />
            </span>
          ),
        },
      ]}
    />
  );
}
