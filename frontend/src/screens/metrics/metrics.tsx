import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useRead } from "../../api/reads.ts";
import { connectionName } from "../../text/names.ts";
import { WINDOWS } from "../../ui/bar-chart.tsx";
import { Segments } from "../../ui/choices.tsx";
import { Page } from "../../ui/page.tsx";
import { Searchable } from "../../ui/searchable.tsx";
import { Section } from "../../ui/section.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Chart, type Figures } from "./chart.tsx";
import { Headlines } from "./headlines.tsx";
import { ByConnection, Latency } from "./tables.tsx";

const SORTS = [
  ["failures", "Failures"],
  ["volume", "Volume"],
  ["success_rate", "Success rate"],
] as const;

const RECEIVED: Figures = [["events_received", "Received", "bg-[#6f6cf0]"]];
const OUTCOMES: Figures = [
  ["delivered", "Delivered", "bg-[#2fb380]"],
  ["failed", "Failed", "bg-[#e5484d]"],
  ["pending", "Pending", "bg-[#9aa3b5]"],
];

/** Of each table, which lists the worst first, so that the second is not buried under a hundred rows. */
const FIRST_ROWS = 20;

export function MetricsPage(): ReactNode {
  const { window = "24h", sort = "failures" } = useSearch({ strict: false });
  const navigate = useNavigate();
  const choose = (changed: { window?: string; sort?: string }): Promise<void> =>
    navigate({ to: ".", search: (search) => ({ ...search, ...changed }), replace: true, resetScroll: false });
  const query = useRead("/metrics", {
    query: { window, sort },
    every: 15_000,
    keepsPrevious: true,
  });

  return (
    <Page
      title="Metrics"
      about="A delivery is one event on one connection. It counts once, by its latest attempt."
      actions={<Segments label="Window" options={WINDOWS} value={window} onChange={(window) => choose({ window })} />}
    >
      <Loaded query={query}>
        {({ metrics }) => (
          <>
            <Headlines metrics={metrics} />
            <div className="grid gap-3 xl:grid-cols-2">
              <Chart title="Events" metrics={metrics} series={RECEIVED} />
              <Chart title="Deliveries" metrics={metrics} series={OUTCOMES} />
            </div>
            <Section
              title="By connection"
              actions={<Segments label="Sort by" options={SORTS} value={sort} onChange={(sort) => choose({ sort })} />}
            >
              <Searchable
                label="Find a connection"
                items={metrics.connections}
                first={FIRST_ROWS}
                textOf={connectionName}
              >
                {(rows) => <ByConnection metrics={metrics} rows={rows} />}
              </Searchable>
            </Section>
            {metrics.destinations.length > 0 && (
              <Section title="Latency by destination">
                <Searchable
                  label="Find a destination"
                  items={metrics.destinations}
                  first={FIRST_ROWS}
                  textOf={({ name }) => name ?? ""}
                >
                  {(rows) => <Latency metrics={metrics} rows={rows} />}
                </Searchable>
              </Section>
            )}
            {metrics.truncated && (
              <p className="text-muted">There are more rows than the tables can hold. The totals include them.</p>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
