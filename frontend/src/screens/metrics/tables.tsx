import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Metrics } from "../../api/types.ts";
import { connectionName, deletedName } from "../../text/names.ts";
import { milliseconds, percent } from "../../text/units.ts";
import { ChartColumn } from "../../ui/icons.ts";
import { Empty } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { type Figure, listOf } from "./drill-down.ts";

type ConnectionRow = Metrics["connections"][number];
type DestinationRow = Metrics["destinations"][number];

export function ByConnection({ metrics, rows }: { metrics: Metrics; rows: ConnectionRow[] }): ReactNode {
  if (rows.length === 0) return <Empty icon={ChartColumn} title="No deliveries in this window" />;
  const counted = (header: string, figure: Exclude<Figure, "events_received">): Column<ConnectionRow> => ({
    header,
    isNumber: true,
    isMinor: figure !== "failed",
    cell: (row) =>
      row[figure] === 0 ? (
        "0"
      ) : (
        <FigureLink
          list={listOf(figure, metrics, { on_connection: row.connection_id })}
          header={header}
          value={row[figure].toLocaleString()}
          isBad={figure === "failed"}
        />
      ),
  });
  return (
    <Table
      label="Deliveries by connection"
      rows={rows}
      rowKey={(row) => row.connection_id}
      columns={[
        {
          header: "Connection",
          grows: true,
          cell: (row) => (
            <Name kind="connection" id={row.connection_id} name={row.deleted ? null : connectionName(row)} />
          ),
        },
        counted("Deliveries", "total"),
        counted("Delivered", "delivered"),
        counted("Pending", "pending"),
        counted("Failed", "failed"),
        {
          header: "Success rate",
          isNumber: true,
          cell: ({ success_rate: rate, connection_id: id }) =>
            rate === null ? (
              percent(rate)
            ) : (
              <FigureLink
                list={listOf("delivered", metrics, { on_connection: id })}
                header="Success rate"
                value={percent(rate)}
              />
            ),
        },
      ]}
    />
  );
}

export function Latency({ metrics, rows }: { metrics: Metrics; rows: DestinationRow[] }): ReactNode {
  const measured = (header: string, textOf: (row: DestinationRow) => string): Column<DestinationRow> => ({
    header,
    isNumber: true,
    cell: (row) => (
      <FigureLink
        list={listOf("total", metrics, { sent_to: row.destination_id })}
        header={header}
        value={textOf(row)}
      />
    ),
  });
  return (
    <Table
      label="Latency by destination"
      rows={rows}
      rowKey={(row) => row.destination_id}
      columns={[
        {
          header: "Destination",
          grows: true,
          cell: (row) => <Name kind="destination" id={row.destination_id} name={row.name} />,
        },
        measured("Attempts", (row) => row.attempts.toLocaleString()),
        { ...measured("p50", (row) => milliseconds(row.p50_ms)), isMinor: true },
        measured("p95", (row) => milliseconds(row.p95_ms)),
      ]}
    />
  );
}

interface FigureProps {
  list: ReturnType<typeof listOf>;
  header: string;
  value: string;
  isBad?: boolean;
}

function FigureLink({ list, header, value, isBad }: FigureProps): ReactNode {
  return (
    <Link
      {...list}
      aria-label={`${header} ${value}`}
      className={isBad ? "link font-medium text-bad decoration-bad/40" : "link"}
    >
      {value}
    </Link>
  );
}

/** Never cut off, because the names of one source's connections differ only at their ends. */
function Name({ kind, id, name }: { kind: "connection" | "destination"; id: string; name: string | null }): ReactNode {
  if (name === null) return <span className="text-muted">{deletedName(kind, id)}</span>;
  return (
    <Wrapped>
      <Link to={`/${kind}s/$id`} params={{ id }} className="font-medium hover:underline">
        {name}
      </Link>
    </Wrapped>
  );
}
