import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useRead } from "../../api/reads.ts";
import type { Overview } from "../../api/types.ts";
import { Bell, Plus, Workflow } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Page } from "../../ui/page.tsx";
import { Section } from "../../ui/section.tsx";
import { Empty, Loaded, Preloaded } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { RecentEvents } from "../events/event-table.tsx";
import { Headlines } from "../metrics/headlines.tsx";
import { RefusedNotice } from "../quarantine/refused-notice.tsx";
import { Health } from "./health.tsx";

const HOUR_MS = 3_600_000;

export function Dashboard(): ReactNode {
  const { canEdit, isAdmin } = useWorkspace();
  const query = useRead("/overview", { every: 30_000 });
  const overview = query.data?.overview;
  const actions = overview?.sources && (
    <>
      {isAdmin && (
        <ButtonLink to="/alerts">
          <Bell />
          Alert webhook
        </ButtonLink>
      )}
      {canEdit && (
        <ButtonLink to="/setup" kind="primary">
          <Plus />
          Set up a webhook
        </ButtonLink>
      )}
    </>
  );
  return (
    <Page title="Dashboard" actions={actions}>
      <Loaded query={query}>{(reply) => !reply.overview.sources && <Welcome />}</Loaded>
      {overview?.sources !== false && (
        <Preloaded query={query}>
          <Traffic overview={overview} />
        </Preloaded>
      )}
    </Page>
  );
}

function Welcome(): ReactNode {
  const { canEdit } = useWorkspace();
  return (
    <Empty
      icon={Workflow}
      title="Nothing flows through this project yet"
      action={
        canEdit && (
          <ButtonLink to="/setup" kind="primary">
            Set up your first webhook
          </ButtonLink>
        )
      }
    >
      A source receives webhooks, a destination is your endpoint, and a connection joins the two. Every event is stored
      first, and retried if your endpoint fails.
    </Empty>
  );
}

/** It is mounted before `overview` has been read, so that its own reads start at the same time. */
function Traffic({ overview }: { overview?: Overview }): ReactNode {
  const metrics = useRead("/metrics", { query: { window: "24h", limit: "1" }, every: 15_000 });
  // Where the metrics' window starts: it has 24 hours, of which the last is still filling.
  const from = new Date((Math.floor(Date.now() / HOUR_MS) - 23) * HOUR_MS).toISOString();
  return (
    <>
      <div className="space-y-2 empty:hidden">
        {overview && <Health overview={overview} metrics={metrics.data?.metrics} />}
        <RefusedNotice filters={{ from }} title="Requests were refused in the last 24 hours" />
      </div>
      <Section
        title="Last 24 hours"
        actions={
          <Link to="/metrics" className="link">
            All metrics
          </Link>
        }
      >
        <Loaded query={metrics}>{(reply) => <Headlines metrics={reply.metrics} />}</Loaded>
      </Section>
      <RecentEvents />
    </>
  );
}
