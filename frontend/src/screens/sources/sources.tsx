import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useProviders } from "../../api/reads.ts";
import type { Source } from "../../api/types.ts";
import { duration } from "../../text/units.ts";
import { CopyButton } from "../../ui/copy.tsx";
import { Inbox, Plus } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { ManagedBadge } from "../../ui/managed.tsx";
import { Page } from "../../ui/page.tsx";
import { RecordList } from "../../ui/searched-list.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { Sender, VerificationBadge } from "./status.tsx";

export function Sources(): ReactNode {
  const { canEdit } = useWorkspace();
  // Starts the read of the presets now, though only the rows use them.
  useProviders();
  return (
    <Page
      title="Sources"
      about="Where events come from: a provider's webhooks, or your own application."
      actions={
        canEdit && (
          <ButtonLink to="/sources/new" kind="primary">
            <Plus />
            New source
          </ButtonLink>
        )
      }
    >
      <RecordList
        kind="source"
        empty={
          <Empty
            icon={Inbox}
            title="No sources yet"
            action={canEdit && <ButtonLink to="/setup">Guided setup</ButtonLink>}
          >
            Each source has an ingest URL to give to a provider.
          </Empty>
        }
      >
        {(sources) => <SourceTable sources={sources} />}
      </RecordList>
    </Page>
  );
}

function SourceTable({ sources }: { sources: Source[] }): ReactNode {
  return (
    <Table
      label="Sources"
      rows={sources}
      rowKey={byId}
      columns={[
        {
          header: "Name",
          grows: true,
          cell: (source) => (
            <>
              <Link to="/sources/$id" params={{ id: source.id }} className="row-link">
                {source.name}
              </Link>{" "}
              <ManagedBadge record={source} isShort />
            </>
          ),
        },
        { header: "Sender", isMinor: true, cell: (source) => <Sender source={source} /> },
        {
          header: "Dedupe",
          isMinor: true,
          cell: ({ dedupe }) => (dedupe ? duration(dedupe.window) : <span className="text-muted">Off</span>),
        },
        { header: "Verification", cell: (source) => <VerificationBadge source={source} /> },
        {
          header: "Actions",
          isActions: true,
          cell: ({ url, event_types }) => url && !event_types && <CopyButton text={url} label="Copy ingest URL" />,
        },
      ]}
    />
  );
}
