import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import { toSegment } from "../../../../functions/core/message/path-segment.ts";
import type { Version } from "../../api/client.ts";
import { useApi } from "../../api/context.ts";
import { changes, type Draft, useDraft } from "../../api/draft.ts";
import { useEdit, useFresh } from "../../api/edit.ts";
import { fieldError, hasStatus } from "../../api/errors.ts";
import { type Path, path } from "../../api/routes.ts";
import type { Tenant } from "../../api/types.ts";
import { checkedJson } from "../../text/typed.ts";
import { Input, TextArea } from "../../ui/fields.tsx";
import { FormDialog, LoadedDialog } from "../../ui/form-dialog.tsx";

type Values = Record<"id" | "name" | "email" | "metadata", string>;

export function NewTenant({ close }: { close(): void }): ReactNode {
  const api = useApi();
  const navigate = useNavigate();
  const draft = useDraft(valuesOf({}));
  const sentTo = useRef("");
  async function create(): Promise<void> {
    const id = toSegment(draft.values.id.trim());
    if (!id) throw fieldError("id", "is required");
    const route = path("/tenants/{id}", id);
    // The same call changes a tenant that exists. That is harmless only if it came from our own unconfirmed save.
    const existing = await api.get(route).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
    if (existing && sentTo.current !== id) throw fieldError("id", "is taken by another tenant");
    sentTo.current = id;
    await api.send("PUT", route, inputOf(draft.values));
    await navigate({ to: "/tenants/$id", params: { id } });
  }
  return (
    <FormDialog title="New tenant" submit="Create tenant" draft={draft} run={create} close={close}>
      <Input
        {...draft.bind("id")}
        label="ID"
        isCode
        hint="What your application publishes as the tenant. It never changes."
      />
      <Fields draft={draft} />
    </FormDialog>
  );
}

export function EditTenant({ route, close }: { route: Path<"/tenants/{id}">; close(): void }): ReactNode {
  return (
    <LoadedDialog title="Edit tenant" query={useFresh<Tenant>(route, "tenant")} close={close}>
      {(version) => <Editor version={version} close={close} />}
    </LoadedDialog>
  );
}

function Editor({ version, close }: { version: Version<Tenant>; close(): void }): ReactNode {
  const edit = useEdit(version, { valuesOf });
  const save = async (): Promise<unknown> => edit.save(changes(inputOf(edit.initial), inputOf(edit.values)));
  return (
    <FormDialog title="Edit tenant" submit="Save" done="Saved." draft={edit} run={save} close={close}>
      <Fields draft={edit} />
    </FormDialog>
  );
}

function Fields({ draft }: { draft: Draft<Values> }): ReactNode {
  return (
    <>
      <Input {...draft.bind("name")} label="Name" hint="Shown in its portal." />
      <Input
        {...draft.bind("email")}
        label="Email"
        inputMode="email"
        hint="Is told when one of its endpoints fails, is paused or recovers."
      />
      <TextArea {...draft.bind("metadata")} label="Metadata" hint="A JSON object of texts. The tenant never sees it." />
    </>
  );
}

function valuesOf({ id = "", name, email, metadata = {} }: Partial<Tenant>): Values {
  const text = Object.keys(metadata).length > 0 ? JSON.stringify(metadata, null, 2) : "";
  return { id, name: name ?? "", email: email ?? "", metadata: text };
}

function inputOf({ name, email, metadata }: Values): object {
  const asText = (_name: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === "number" ? context?.source : value;
  return { name, email, metadata: JSON.parse(checkedJson("metadata", metadata.trim() || "null"), asText) };
}
