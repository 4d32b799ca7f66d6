import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Connection } from "../../api/types.ts";
import { connectionName } from "../../text/names.ts";
import { Badge } from "../../ui/badge.tsx";
import { ChevronRight, Inbox, Send, Terminal } from "../../ui/icons.ts";
import { ManagedBadge } from "../../ui/managed.tsx";
import { ConnectionStatus, StatusButtons } from "./status.tsx";

const NODE =
  "flex h-9 min-w-0 items-center gap-2 rounded-md border border-edge bg-page px-3 font-medium hover:border-accent";

/** The trunk runs down the left edge of each branch, from the first one's middle to the last one's. */
const TRUNK =
  "before:absolute before:inset-y-0 before:left-0 before:border-edge before:border-l last:before:h-6 xl:first:before:top-6 xl:only:before:hidden";

/** What flows where: each source, branching through its connections to their destinations. */
export function ConnectionMap({ connections }: { connections: Connection[] }): ReactNode {
  return [...Map.groupBy(connections, (each) => each.source_id)].map(([id, branches]) => (
    <div key={id} className="panel grid grid-cols-1 items-start px-4 py-3 xl:grid-cols-[11rem_1.25rem_minmax(0,1fr)]">
      <Link to="/sources/$id" params={{ id }} className={`${NODE} mt-1.5 max-xl:w-fit max-xl:max-w-full`}>
        <Inbox className="text-accent" />
        <span className="truncate" title={branches[0]?.source_name}>
          {branches[0]?.source_name}
        </span>
      </Link>
      <span className="mt-[23.5px] hidden border-edge border-t xl:block" />
      <ul className="min-w-0 max-xl:ml-4">
        {branches.map((connection) => (
          <Branch key={connection.id} connection={connection} />
        ))}
      </ul>
    </div>
  ));
}

function Branch({ connection }: { connection: Connection }): ReactNode {
  const Icon = connection.listener ? Terminal : Send;
  const label = connection.name ?? summary(connection);
  const wire = `border-edge border-t ${connection.status === "active" ? "" : "border-dashed"}`;
  return (
    <li
      aria-label={connectionName(connection)}
      className={`relative flex flex-wrap items-center gap-y-1 py-1.5 ${TRUNK}`}
    >
      <div className="flex h-9 min-w-0 grow basis-full items-center md:basis-0">
        <span className={`w-4 shrink-0 ${wire}`} />
        <Link
          to="/connections/$id"
          params={{ id: connection.id }}
          className="flex h-8 min-w-0 items-center gap-2 rounded-lg border border-edge px-1.5 hover:border-accent"
        >
          <ConnectionStatus connection={connection} />
          <span className="truncate last:pr-1.5" title={label}>
            {label}
          </span>
          <ManagedBadge record={connection} isShort />
          {connection.tenant && (
            <span className="flex max-w-32 max-md:hidden" title={`Tenant ${connection.tenant}`}>
              <Badge>{connection.tenant}</Badge>
            </span>
          )}
        </Link>
        <span className={`min-w-4 grow max-md:hidden ${wire}`} />
      </div>
      {/* A phone has no room for the tenant's badge, so the tenant gets a line of its own. */}
      {connection.tenant && (
        <p className="wrap-anywhere basis-full pl-6 text-muted text-xs md:hidden">For tenant {connection.tenant}</p>
      )}
      <ChevronRight className="text-edge max-md:ml-4 md:-mr-1 md:-ml-2.5" />
      <Link to="/destinations/$id" params={{ id: connection.destination_id }} className={`${NODE} w-48`}>
        <Icon className="text-accent" />
        <span className="truncate" title={connection.destination_name}>
          {connection.destination_name}
        </span>
      </Link>
      <div className="flex w-48 pl-6 empty:hidden md:justify-end md:pl-0">
        <StatusButtons connection={connection} kind="quiet" />
      </div>
    </li>
  );
}

function summary(connection: Connection): string {
  const { routing_rule: rule, event_types: types } = connection;
  const steps = [
    types?.join(", ") ?? (rule ? "Filtered" : "All events"),
    types && rule && "filtered",
    connection.refetch && "refetched",
    connection.has_transformation && "transformed",
    connection.ordering && "in order",
  ];
  return steps.filter(Boolean).join(" · ");
}
