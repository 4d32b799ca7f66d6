import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Query } from "../../api/client.ts";
import { Plus, Workflow } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Page } from "../../ui/page.tsx";
import { RecordList } from "../../ui/searched-list.tsx";
import { Section } from "../../ui/section.tsx";
import { Empty } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { ConnectionMap } from "./map.tsx";

type End = { source_id?: string; destination_id?: string };

export function Connections(): ReactNode {
  const { status, health } = useSearch({ strict: false });
  const only = health ?? status;
  return (
    <Page
      title="Connections"
      about="Which source's events go to which destination."
      actions={<NewButton kind="primary" />}
    >
      {only && (
        <Notice
          tone="info"
          title={`Only ${only} connections are shown`}
          action={<ButtonLink to="/connections">Show all</ButtonLink>}
        />
      )}
      <ConnectionList
        filter={{ status, health }}
        empty={only ? <Empty icon={Workflow} title="There are none" /> : <NoConnections />}
      />
    </Page>
  );
}

/** The connections of one source, or of one destination. */
export function ConnectionsOf({
  end,
  canGrow = true,
  whenNone,
}: {
  end: End;
  canGrow?: boolean;
  whenNone?: ReactNode;
}): ReactNode {
  return (
    <Section title="Connections" actions={canGrow && <NewButton end={end} />}>
      <ConnectionList filter={end} empty={<NoConnections action={whenNone} />} />
    </Section>
  );
}

function NewButton({ end, kind }: { end?: End; kind?: "primary" }): ReactNode {
  if (!useWorkspace().canEdit) return null;
  return (
    <ButtonLink to="/connections/new" search={end} kind={kind}>
      <Plus />
      New connection
    </ButtonLink>
  );
}

function ConnectionList({ filter, empty }: { filter: Query; empty: ReactNode }): ReactNode {
  return (
    <RecordList kind="connection" filter={filter} every={30_000} empty={empty}>
      {(connections) => <ConnectionMap connections={connections} />}
    </RecordList>
  );
}

function NoConnections({ action }: { action?: ReactNode }): ReactNode {
  return (
    <Empty icon={Workflow} title="No connections yet" action={action}>
      Until a source is connected to a destination, its events are stored but sent nowhere.
    </Empty>
  );
}
