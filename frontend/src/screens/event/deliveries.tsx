import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { usePages } from "../../api/pages.ts";
import { useRecord } from "../../api/records.ts";
import type { Attempt, Connection, Delivery, EventDetail } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { Unplug } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Searchable } from "../../ui/searchable.tsx";
import { Empty, Failure, Loaded, Loading } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { type Absence, absences } from "./absences.ts";
import { AbsenceCard, DeliveryCard } from "./delivery.tsx";

/** Before "Show more" is pressed. Those in trouble come first. */
const MAX_FIRST_CARDS = 20;

/** What became of the event on each connection of its source. */
export function Deliveries({
  event,
  attempts,
}: {
  event: EventDetail;
  attempts: UseQueryResult<Attempt[]>;
}): ReactNode {
  const connections = usePages<Connection>("connections", { source_id: event.source_id }, { size: 100, every: 30_000 });
  const { items, error, isSearching } = connections;
  return (
    <div className="space-y-3">
      {event.duplicate_of && (
        <Notice tone="neutral" title="This is a duplicate">
          It has the identity of{" "}
          <Link to="/events/$id" params={{ id: event.duplicate_of }} className="link">
            an earlier event
          </Link>
          {event.released_at ? ", so its release sent nothing." : ", and came within the source's dedupe window."}
        </Notice>
      )}
      {error && <Failure error={error} retry={connections.restart} />}
      {(items.length > 0 || !(isSearching || error)) && (
        <Loaded query={attempts}>{(made) => <Cards event={event} connections={items} attempts={made} />}</Loaded>
      )}
      {isSearching && !error && <Loading />}
      {connections.hasMore && !isSearching && (
        <Button onClick={connections.more}>Check more of the source's connections</Button>
      )}
    </div>
  );
}

type Row = Absence | { connectionId: string; delivery: Delivery };

interface CardsProps {
  event: EventDetail;
  connections: Connection[];
  attempts: Attempt[];
}

function Cards({ event, connections, attempts }: CardsProps): ReactNode {
  const known = new Map(connections.map((connection) => [connection.id, connection]));
  const made = Map.groupBy(attempts, (attempt) => attempt.connection_id);
  // Trouble comes first. A delivery that once failed keeps its place, so a retry does not move it from under the pointer.
  const rank = ({ status, connection_id: id }: Delivery): number =>
    made.get(id)?.some((attempt) => attempt.status !== "succeeded") ? 0 : status === "succeeded" ? 2 : 1;
  const isOwn = ({ tenant }: Connection): boolean => tenant === event.tenant;
  const rows: Row[] = [
    ...event.deliveries
      .toSorted((a, b) => rank(a) - rank(b))
      .map((delivery) => ({ connectionId: delivery.connection_id, delivery })),
    ...absences(
      event,
      connections.toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a))),
    ),
  ];
  if (rows.length === 0) return <Unconnected event={event} />;
  return (
    <Searchable
      label="Find a destination or tenant"
      items={rows}
      // A source can have thousands of other tenants' connections, which would bury the rest of the page.
      first={Math.min(Math.max(5, event.deliveries.length, connections.filter(isOwn).length), MAX_FIRST_CARDS)}
      textOf={(row) => searchText(row, known.get(row.connectionId))}
    >
      {(shown) =>
        shown.map((row) => (
          <Card
            key={row.connectionId}
            {...{ event, row }}
            known={known.get(row.connectionId)}
            attempts={made.get(row.connectionId) ?? []}
          />
        ))
      }
    </Searchable>
  );
}

interface CardProps {
  event: EventDetail;
  row: Row;
  /** Absent if the connection is beyond the pages that have been read, or deleted. */
  known?: Connection;
  attempts: Attempt[];
}

function Card({ event, row, known, attempts }: CardProps): ReactNode {
  const lookUp = useRecord("connection", known ? undefined : row.connectionId);
  function card(connection: Connection | null): ReactNode {
    const ends = { event, connection: connection ?? undefined };
    if ("reason" in row) return <AbsenceCard {...ends} {...row} />;
    return <DeliveryCard {...ends} delivery={row.delivery} attempts={attempts} />;
  }
  return known ? card(known) : <Loaded query={lookUp}>{card}</Loaded>;
}

function searchText(row: Row, connection: Connection | undefined): string {
  const wentTo = "delivery" in row ? row.delivery.destination_name : null;
  return [wentTo, connection?.name, connection?.destination_name, connection?.tenant].join(" ");
}

function Unconnected({ event }: { event: EventDetail }): ReactNode {
  const { canEdit } = useWorkspace();
  if (event.status === "pending") return <Loading text="Routing…" />;
  return (
    <Empty
      icon={Unplug}
      title="Its source has no connections"
      action={
        canEdit && (
          <ButtonLink to="/connections/new" search={{ source_id: event.source_id }}>
            New connection
          </ButtonLink>
        )
      }
    >
      The event is stored. Connect the source to a destination, and then replay it.
    </Empty>
  );
}
