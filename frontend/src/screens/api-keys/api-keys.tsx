import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useDraft } from "../../api/draft.ts";
import { useList } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { ApiKey } from "../../api/types.ts";
import { toldApart } from "../../text/names.ts";
import { timeForAddress } from "../../text/time-filter.ts";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Input, Select } from "../../ui/fields.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { KeyRound, Plus } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { ShownOnce, useCreateWithSecret } from "../../ui/shown-once.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { Grant, PROJECT_ROLES } from "../members/access.tsx";
import { confirmRevoking } from "../members/sent-invitations.ts";

export function ApiKeys(): ReactNode {
  return (
    <Page
      title="API keys"
      about={
        <>
          Send one as <code>Authorization: Bearer &lt;key&gt;</code>. The{" "}
          <Link to="/reference" className="link">
            API reference
          </Link>{" "}
          has every call.
        </>
      }
      actions={
        <DialogButton kind="primary" dialog={(close) => <NewKey close={close} />}>
          <Plus />
          New key
        </DialogButton>
      }
    >
      <Loaded query={useList("/api_keys")}>
        {(keys) =>
          keys.length > 0 ? (
            <KeyTable keys={keys} />
          ) : (
            <Empty icon={KeyRound} title="No API keys">
              Scripts and the command line need one.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function KeyTable({ keys }: { keys: ApiKey[] }): ReactNode {
  const { api } = useWorkspace();
  async function revoke(key: ApiKey): Promise<void> {
    await confirmRevoking(api, key, "Revoke key and invitations");
    await api.send("DELETE", path("/api_keys/{id}", key.id));
  }
  const revokeButton = (key: ApiKey): ReactNode => (
    <ConfirmButton
      kind="quiet"
      question={`Revoke ${key.name}?`}
      consequence="Whatever uses it is refused from its next request."
      confirm="Revoke key"
      done="Revoked."
      run={() => revoke(key)}
    >
      Revoke
    </ConfirmButton>
  );
  return (
    <Table
      label="API keys"
      rows={toldApart(keys)}
      rowKey={byId}
      columns={[
        {
          header: "Name",
          grows: true,
          cell: ({ name, expires_at }) => (
            <Wrapped>
              <span className="font-medium">{name}</span>{" "}
              {expires_at && Date.parse(expires_at) <= Date.now() && <Badge tone="bad">Expired</Badge>}
            </Wrapped>
          ),
        },
        {
          header: "Access",
          cell: ({ project_id, role }) =>
            project_id ? (
              <Wrapped>
                <Grant project_id={project_id} role={role} />
              </Wrapped>
            ) : (
              "Admin"
            ),
        },
        { header: "Created by", isMinor: true, cell: (key) => key.created_by.name },
        { header: "Created", isExtra: true, cell: (key) => <Time at={key.created_at} format="date" /> },
        { header: "Last used", isMinor: true, cell: (key) => dateOr("Not used", key.last_used_at) },
        { header: "Expires", isMinor: true, cell: (key) => dateOr("Never", key.expires_at) },
        { header: "Actions", isActions: true, cell: revokeButton },
      ]}
    />
  );
}

function dateOr(otherwise: string, at: string | null): ReactNode {
  return at ? <Time at={at} format="date" /> : <span className="text-muted">{otherwise}</span>;
}

function NewKey({ close }: { close(): void }): ReactNode {
  const { organisation } = useWorkspace();
  const createKey = useCreateWithSecret<ApiKey>("api_key", "key");
  const draft = useDraft({ name: "", project_id: "", role: "editor", expires_at: "" });
  const [key, setKey] = useState<string>();
  async function create(): Promise<void> {
    const { name, project_id, role, expires_at: typed } = draft.values;
    // What cannot be read is sent as it is, and the API says why.
    const expires_at = typed.trim() ? (timeForAddress(typed, "end") ?? typed) : undefined;
    setKey((await createKey({ name, expires_at, ...(project_id && { project_id, role }) })).key);
  }
  if (key)
    return (
      <ShownOnce what="API key" text={key} close={close}>
        Keep it as you would a password.
      </ShownOnce>
    );
  return (
    <FormDialog title="New API key" submit="Create key" draft={draft} run={create} close={close} staysOpen>
      <Input {...draft.bind("name")} label="Name" hint="Say what will use it." />
      <Select
        {...draft.bind("project_id")}
        label="Access"
        blank="The whole organisation, as an admin"
        options={organisation.projects.map(({ id, name }) => [id, `Only ${name}`])}
      />
      {draft.values.project_id && <Select {...draft.bind("role")} label="Role" options={PROJECT_ROLES} />}
      <Input
        {...draft.bind("expires_at")}
        label="Expires"
        placeholder="YYYY-MM-DD"
        hint="The last day on which it works, or a time. Leave it empty for never."
      />
    </FormDialog>
  );
}
