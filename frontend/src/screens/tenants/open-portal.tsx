import { type ReactNode, useState } from "react";
import { useApi } from "../../api/context.ts";
import { useDraft } from "../../api/draft.ts";
import { below, type Path } from "../../api/routes.ts";
import type { PortalSession } from "../../api/types.ts";
import { forgetWrites } from "../../api/writes.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { buttonStyle } from "../../ui/button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { Dialog, DialogEnd } from "../../ui/dialog.tsx";
import { Select } from "../../ui/fields.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { ExternalLink } from "../../ui/icons.ts";
import { Time } from "../../ui/time.tsx";

const ACCESS = [
  ["full", "Full access", "As the tenant has it."],
  ["read", "Read-only", "No changes and no secrets."],
] as const;

export function OpenPortalButton({ route }: { route: Path<"/tenants/{id}"> }): ReactNode {
  return (
    <DialogButton kind="primary" dialog={(close) => <NewLink route={route} close={close} />}>
      <ExternalLink />
      Open portal
    </DialogButton>
  );
}

function NewLink({ route, close }: { route: Path<"/tenants/{id}">; close(): void }): ReactNode {
  const api = useApi();
  const draft = useDraft({ access: "full", expires_in: "3600" });
  const [session, setSession] = useState<PortalSession>();
  async function create(): Promise<void> {
    const body = { read_only: draft.values.access === "read", expires_in: Number(draft.values.expires_in) };
    const { portal_session: made } = await api.send("POST", below(route, "/portal_sessions"), body);
    if (made.url) return setSession(made);
    // This repeated a call whose reply was lost. Nobody has seen that link, so another is made.
    forgetWrites({ succeeded: true });
    return create();
  }

  if (!session?.url) {
    return (
      <FormDialog title="Open the portal" submit="Create link" staysOpen run={create} close={close}>
        <ChoiceCards {...draft.bind("access")} label="Access" options={ACCESS} />
        <Select
          {...draft.bind("expires_in")}
          label="The link works for"
          options={[
            ["3600", "1 hour"],
            ["86400", "24 hours"],
            ["604800", "7 days"],
          ]}
        />
      </FormDialog>
    );
  }
  return (
    <Dialog title="Portal link" isWide close={close}>
      <p className="text-muted">
        It is shown only this once. Whoever has it can use this tenant's portal until <Time at={session.expires_at} />.
      </p>
      <Copyable text={session.url} what="portal link" />
      <DialogEnd close={close}>
        <a href={session.url} target="_blank" rel="noreferrer" className={buttonStyle("primary")}>
          Open in a new tab
        </a>
      </DialogEnd>
    </Dialog>
  );
}
