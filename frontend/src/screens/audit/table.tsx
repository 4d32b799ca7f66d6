import type { ReactNode } from "react";
import { useList } from "../../api/reads.ts";
import type { Kind } from "../../api/records.ts";
import type { AuditEvent } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import type { Filters } from "../../ui/filters.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

const KINDS: Record<string, Kind | undefined> = { src_: "source", dst_: "destination", con_: "connection" };

export function AuditTable({ events, filters }: { events: AuditEvent[]; filters: Filters }): ReactNode {
  const { project } = useWorkspace();
  const names = useNames();

  /** The log holds only ids. Records are looked up in the open project, which is all that a request can reach. */
  function resourceOf({ resource_id: id, project_id, action }: AuditEvent): ReactNode {
    // A tenant's id can be any text.
    const isTenant = /^(tenant|portal_session)\./.test(action);
    const kind = !isTenant && project_id === project?.id && KINDS[id.slice(0, 4)];
    return kind ? <RecordName kind={kind} id={id} /> : (names.get(id) ?? id);
  }

  const narrowing = (values: Filters["values"], label: ReactNode): ReactNode => (
    <button
      type="button"
      title={Object.values(values)[0]}
      className="wrap-anywhere cursor-pointer whitespace-normal py-0.5 text-left hover:underline"
      onClick={() => filters.set(values)}
    >
      {label}
    </button>
  );

  return (
    <Table
      label="Audit log"
      rows={events}
      rowKey={byId}
      columns={[
        { header: "Time", isMinor: true, cell: ({ occurred_at }) => <Time at={occurred_at} /> },
        {
          header: "Actor",
          cell: ({ actor, occurred_at }) => (
            <>
              {narrowing({ actor: actor.id }, actor.name)}{" "}
              <span className="max-md:hidden">{actor.type === "api_key" && <Badge>Key</Badge>}</span>
              <p className="text-muted text-xs md:hidden">
                <Time at={occurred_at} />
              </p>
            </>
          ),
        },
        {
          header: "Action",
          grows: true,
          cell: ({ action, fields }) => (
            <>
              {narrowing({ action }, <span className="font-medium">{action}</span>)}
              <p className="wrap-anywhere whitespace-normal text-muted text-xs">{fields.join(", ")}</p>
            </>
          ),
        },
        { header: "Resource", cell: (event) => narrowing({ resource_id: event.resource_id }, resourceOf(event)) },
        { header: "Project", isExtra: true, cell: ({ project_id: id }) => id && (names.get(id) ?? id) },
      ]}
    />
  );
}

/** Of the organisation, and of the projects, members and keys that it has now. */
function useNames(): Map<string, string> {
  const { organisation } = useWorkspace();
  const { data: members = [] } = useList("/members");
  const { data: keys = [] } = useList("/api_keys");
  return new Map([organisation, ...organisation.projects, ...members, ...keys].map(({ id, name }) => [id, name]));
}
