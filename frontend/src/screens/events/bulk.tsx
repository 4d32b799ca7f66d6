import { useNavigate } from "@tanstack/react-router";
import { Repeat2, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fieldError } from "../../api/client.ts";
import { useConnections } from "../../api/reads.ts";
import type { Connection, EventFilters, Job } from "../../api/types.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { type Option, Select } from "../../ui/fields.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { connectionName } from "../connections/status.tsx";
import { SourceName } from "../sources/source-name.tsx";

interface BulkProps {
  filters: EventFilters;
  close(): void;
}

export function BulkButtons({ filters }: { filters: EventFilters }): ReactNode {
  return (
    <>
      <DialogButton dialog={(close) => <RetryDialog filters={filters} close={close} />}>
        <RotateCw />
        Retry failed
      </DialogButton>
      <DialogButton dialog={(close) => <ReplayDialog filters={filters} close={close} />}>
        <Repeat2 />
        Replay
      </DialogButton>
    </>
  );
}

/** The job's id goes into the address, so that its progress outlives a reload. */
function useStartJob(): (route: string, body: object) => Promise<void> {
  const { api } = useWorkspace();
  const navigate = useNavigate();
  return async (route, body) => {
    const { job } = await api.send<{ job: Job }>("POST", route, body);
    await navigate({ to: ".", search: (search) => ({ ...search, job: job.id }), replace: true });
  };
}

function RetryDialog({ filters, close }: BulkProps): ReactNode {
  const start = useStartJob();
  return (
    <FormDialog
      title="Retry failed deliveries"
      submit="Retry all"
      close={close}
      run={() => start("/events/bulk_retry", filters)}
    >
      <p className="text-muted">
        Each delivery that is dead, or waiting after a failure, is tried again now. Connections that are not active are
        skipped.
      </p>
      <Scope filters={filters} />
    </FormDialog>
  );
}

function ReplayDialog({ filters, close }: BulkProps): ReactNode {
  const start = useStartJob();
  const [connectionId, setConnectionId] = useState(filters.on_connection ?? "");
  async function run(): Promise<void> {
    if (!connectionId) throw fieldError("connection_id", "choose the connection that gets the events");
    await start("/events/bulk_replay", { ...filters, connection_id: connectionId });
  }
  return (
    <FormDialog title="Replay events" submit="Replay all" close={close} run={run}>
      <p className="text-muted">
        The events of the connection's source are sent again, even those that it already has. Those that its rule does
        not match, or that are still on their way to it, are skipped.
      </p>
      <Loaded query={useConnections({ source_id: filters.source_id })}>
        {(connections) => (
          <Select
            name="connection_id"
            label="Replay to"
            blank="Choose a connection"
            hint="It must be active."
            options={connections.map(targetOption)}
            value={connectionId}
            onChange={setConnectionId}
          />
        )}
      </Loaded>
      <Scope filters={filters} />
    </FormDialog>
  );
}

function targetOption(connection: Connection): Option {
  return [
    connection.id,
    connectionName(connection) + (connection.status === "active" ? "" : ` (${connection.status})`),
  ];
}

/** Spells out the set, which reaches beyond the rows on screen. */
function Scope({ filters }: { filters: EventFilters }): ReactNode {
  const connection = useConnections({}, Boolean(filters.on_connection)).data?.find(
    ({ id }) => id === filters.on_connection,
  );
  if (Object.keys(filters).length === 0)
    return <Notice tone="warn" title="No filter is set, so this covers every stored event." />;
  return (
    <div className="space-y-1">
      <p className="font-medium">Every event that matches, not only those on screen</p>
      <Facts>
        <Fact label="Body contains">{filters.q}</Fact>
        <Fact label="Source">{filters.source_id && <SourceName id={filters.source_id} />}</Fact>
        <Fact label="Status">{filters.status}</Fact>
        <Fact label="Type">{filters.type}</Fact>
        <Fact label="Tenant">{filters.tenant}</Fact>
        <Fact label="Connection">{connection ? connectionName(connection) : filters.on_connection}</Fact>
        <Fact label="Delivery">{filters.delivery_status}</Fact>
        <Fact label="From">{filters.from}</Fact>
        <Fact label="To">{filters.to}</Fact>
      </Facts>
    </div>
  );
}
