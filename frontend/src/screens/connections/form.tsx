import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useAction } from "../../api/action.ts";
import { path } from "../../api/client.ts";
import { useConnection, useDestinations, useSources } from "../../api/reads.ts";
import type { Connection } from "../../api/types.ts";
import { Input, Select } from "../../ui/fields.tsx";
import { type Draft, FieldRow, Form, FormSection, useDraft } from "../../ui/form.tsx";
import { ButtonLink, usePathId } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { toast } from "../../ui/toast.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { OrderingSection, RefetchSection, RepliesSection, RetrySection, RuleSection } from "./sections.tsx";
import { connectionName } from "./status.tsx";
import { TransformSection } from "./transform.tsx";
import { inputOf, type Values, valuesOf } from "./values.ts";

export function NewConnection(): ReactNode {
  const { source_id, destination_id } = useSearch({ strict: false });
  return (
    <Page title="New connection" back={["Connections", "/connections"]} isNarrow>
      <ConnectionForm connection={{ source_id, destination_id }} />
    </Page>
  );
}

export function EditConnection(): ReactNode {
  return (
    <DetailPage
      title="Edit connection"
      back={["Connections", "/connections"]}
      isNarrow
      isForm
      query={useConnection(usePathId())}
    >
      {({ connection }, frame) => (
        <Page {...frame} title={`Edit ${connectionName(connection)}`}>
          <ConnectionForm key={connection.id} connection={connection} />
        </Page>
      )}
    </DetailPage>
  );
}

function ConnectionForm({ connection }: { connection: Partial<Connection> }): ReactNode {
  const { id } = connection;
  const { api } = useWorkspace();
  const navigate = useNavigate();
  const draft = useDraft(valuesOf(connection));
  const save = useAction(async () => {
    const reply = await (id
      ? api.send<{ connection: Connection }>("PATCH", path`/connections/${id}`, inputOf(draft.values, draft.initial))
      : api.send<{ connection: Connection }>("POST", "/connections", inputOf(draft.values)));
    toast("Saved.");
    await navigate({ to: "/connections/$id", params: { id: reply.connection.id } });
  });

  return (
    <Form
      action={save}
      submit={id ? "Save" : "Create connection"}
      beside={<ButtonLink to="..">Cancel</ButtonLink>}
      isPinned
    >
      <Ends draft={draft} connection={connection} />
      <RuleSection draft={draft} />
      <TransformSection draft={draft} connectionId={id} />
      <RetrySection draft={draft} />
      <OrderingSection draft={draft} />
      <RefetchSection draft={draft} />
      <RepliesSection draft={draft} />
    </Form>
  );
}

function Ends({ draft, connection }: { draft: Draft<Values>; connection: Partial<Connection> }): ReactNode {
  const { data: sources } = useSources();
  const destinations = useDestinations().data?.filter(
    ({ id, listener }) => !listener || id === connection.destination_id,
  );
  const isSaved = connection.id !== undefined;
  return (
    <FormSection title="Route" about="A source and a destination can be connected once.">
      <FieldRow>
        <Select
          {...draft.bind("source_id")}
          label="Source"
          blank="Choose a source"
          disabled={isSaved}
          options={sources?.map(({ id, name }) => [id, name]) ?? []}
          hint={
            sources?.length === 0 && (
              <Link to="/sources/new" className="link">
                Create a source first
              </Link>
            )
          }
        />
        <Select
          {...draft.bind("destination_id")}
          label="Destination"
          blank={isSaved ? undefined : "Choose a destination"}
          disabled={connection.listener}
          options={destinations?.map(({ id, name }) => [id, name]) ?? []}
          hint={
            destinations?.length === 0 ? (
              <Link to="/destinations/new" className="link">
                Create a destination first
              </Link>
            ) : (
              isSaved && !connection.listener && "Choose another to move the connection."
            )
          }
        />
      </FieldRow>
      {isSaved && draft.values.destination_id !== draft.initial.destination_id && (
        <Notice tone="info" title="Saving moves this connection">
          Its unfinished deliveries follow, in their order, and are signed with the new destination's secret.
        </Notice>
      )}
      <Input {...draft.bind("name")} label="Name" hint="Optional." />
    </FormSection>
  );
}
