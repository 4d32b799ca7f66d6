import { type ReactNode, useState } from "react";
import { toSegment } from "../../../../functions/core/message/path-segment.ts";
import type { Version } from "../../api/client.ts";
import { useApi } from "../../api/context.ts";
import { type Draft, useDraft } from "../../api/draft.ts";
import { useEdit, useFresh } from "../../api/edit.ts";
import { fieldError } from "../../api/errors.ts";
import { type Path, path } from "../../api/routes.ts";
import type { EventType, Source } from "../../api/types.ts";
import { EventTypeList } from "../../request/event-types.tsx";
import { formatJson } from "../../text/json.ts";
import { checkedJson } from "../../text/typed.ts";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Input, TextArea } from "../../ui/fields.tsx";
import { FormDialog, LoadedDialog } from "../../ui/form-dialog.tsx";
import { Pencil, Plus, Trash2 } from "../../ui/icons.ts";
import { EditWarning } from "../../ui/managed.tsx";
import { SearchedList } from "../../ui/searched-list.tsx";
import { Section } from "../../ui/section.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

type Values = Record<"name" | "description" | "example" | "schema", string>;

type TypeRoute = Path<"/sources/{id}/event_types/{name}">;

const routeOf = (source: Source, name: string): TypeRoute =>
  path("/sources/{id}/event_types/{name}", source.id, toSegment(name));

export function Catalogue({ source }: { source: Source }): ReactNode {
  const { api, canEdit } = useWorkspace();
  const actions = ({ name }: EventType): ReactNode => (
    <>
      <DialogButton
        kind="quiet"
        aria-label={`Edit ${name}`}
        title="Edit"
        dialog={(close) => <EditType source={source} route={routeOf(source, name)} close={close} />}
      >
        <Pencil />
      </DialogButton>
      <ConfirmButton
        kind="quiet"
        aria-label={`Remove ${name}`}
        title="Remove"
        question={`Remove ${name}?`}
        consequence="Publishing it is refused from now on, and its description and example are deleted."
        confirm="Remove event type"
        run={() => api.send("DELETE", routeOf(source, name))}
        done="Removed."
      >
        <Trash2 />
      </ConfirmButton>
    </>
  );
  return (
    <Section
      title="Event types"
      actions={
        canEdit && (
          <DialogButton dialog={(close) => <NewType source={source} close={close} />}>
            <Plus />
            Add event type
          </DialogButton>
        )
      }
    >
      <SearchedList<EventType>
        name="event_types"
        route={path("/sources/{id}/event_types", source.id)}
        label="Find an event type"
        size={10}
        empty={null}
      >
        {(types) => <EventTypeList types={types} actions={canEdit ? actions : undefined} />}
      </SearchedList>
    </Section>
  );
}

function NewType({ source, close }: { source: Source; close(): void }): ReactNode {
  const api = useApi();
  const draft = useDraft(valuesOf({}));
  // As it was when the dialog opened, so that a save whose reply was lost can be repeated.
  const [taken] = useState(source.event_types);
  async function add(): Promise<void> {
    const name = draft.values.name.trim();
    if (!name || taken?.includes(name)) throw fieldError("name", name ? "is listed already" : "is required");
    await api.send("PUT", routeOf(source, name), bodyOf(draft.values));
  }
  return (
    <FormDialog title="Add an event type" submit="Add" done="Added." isWide draft={draft} run={add} close={close}>
      <EditWarning record={source} />
      <Input {...draft.bind("name")} label="Name" isCode placeholder="invoice.paid" />
      <Fields draft={draft} />
    </FormDialog>
  );
}

function EditType({ source, route, close }: { source: Source; route: TypeRoute; close(): void }): ReactNode {
  return (
    <LoadedDialog title="Edit event type" query={useFresh<EventType>(route, "event_type")} close={close}>
      {(version) => <Editor source={source} version={version} close={close} />}
    </LoadedDialog>
  );
}

function Editor({ source, version, close }: { source: Source; version: Version<EventType>; close(): void }): ReactNode {
  const edit = useEdit(version, { valuesOf });
  return (
    <FormDialog
      title={`Edit ${version.record.name}`}
      submit="Save"
      done="Saved."
      isWide
      draft={edit}
      run={() => edit.save(bodyOf(edit.values))}
      close={close}
    >
      <EditWarning record={source} />
      <Fields draft={edit} />
    </FormDialog>
  );
}

function Fields({ draft }: { draft: Draft<Values> }): ReactNode {
  return (
    <>
      <TextArea
        {...draft.bind("description")}
        label="Description"
        rows={2}
        hint="Tenants read it when they choose their events."
      />
      <TextArea
        {...draft.bind("example")}
        label="Example"
        rows={7}
        hint="The data of one event, as JSON. Test events send it."
      />
      <TextArea
        {...draft.bind("schema")}
        label="Schema"
        rows={4}
        hint="A JSON Schema of the data. It is shown, and not enforced."
      />
    </>
  );
}

function valuesOf({ name = "", description, example_json, schema_json }: Partial<EventType>): Values {
  const laidOut = (json?: string | null): string =>
    formatJson(json ?? "")
      ?.map(({ text }) => text)
      .join("") ?? "";
  return { name, description: description ?? "", example: laidOut(example_json), schema: laidOut(schema_json) };
}

function bodyOf({ description, example, schema }: Values): string {
  const json = (field: string, typed: string): string => `"${field}":${checkedJson(field, typed.trim() || "null")}`;
  return `{"description":${JSON.stringify(description)},${json("example", example)},${json("schema", schema)}}`;
}
