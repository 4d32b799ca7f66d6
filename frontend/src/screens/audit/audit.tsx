import type { ReactNode } from "react";
import { usePages } from "../../api/pages.ts";
import type { AuditEvent } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { FeedView, Liveness } from "../../ui/feed-view.tsx";
import { Select } from "../../ui/fields.tsx";
import { type Filters, TextFilter, TimeFilter, useFilters } from "../../ui/filters.tsx";
import { SearchX } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { AuditTable } from "./table.tsx";

const FILTERS = ["project_id", "actor", "action", "resource_id", "from", "to"] as const;

export function AuditLog(): ReactNode {
  const filters = useFilters(FILTERS);
  const list = usePages<AuditEvent>("audit_events", filters.values);
  return (
    <Page
      title="Audit log"
      badges={<Liveness feed={{ ...list, isLive: false }} />}
      about="Who changed what, signed in or read a secret in the last year. Click an actor, an action or a resource to see only those."
      actions={filters.isSet && <Button onClick={filters.clear}>Clear filters</Button>}
    >
      <AuditFilters filters={filters} />
      <FeedView feed={list} empty={<Empty icon={SearchX} title="Nothing matches" />}>
        {(events) => <AuditTable events={events} filters={filters} />}
      </FeedView>
    </Page>
  );
}

function AuditFilters({ filters }: { filters: Filters }): ReactNode {
  const { projects } = useWorkspace().organisation;
  return (
    <search aria-label="Filter the audit log" className="grid items-end gap-2 sm:grid-cols-2 lg:grid-cols-3">
      <TextFilter filters={filters} name="actor" label="Actor" placeholder="A name or an id" />
      <TextFilter filters={filters} name="action" label="Action" placeholder="source.update, source or delete" />
      <TextFilter filters={filters} name="resource_id" label="Resource" placeholder="Its id" />
      <Select
        label="In project"
        blank="Any, or none"
        options={projects.map(({ id, name }) => [id, name])}
        value={filters.values.project_id ?? ""}
        onChange={(id) => filters.set({ project_id: id })}
      />
      <TimeFilter filters={filters} name="from" />
      <TimeFilter filters={filters} name="to" />
    </search>
  );
}
