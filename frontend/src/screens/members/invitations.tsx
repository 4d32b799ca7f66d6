import { type ReactNode, useState } from "react";
import { useDraft } from "../../api/draft.ts";
import { useList, useRead } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Invitation } from "../../api/types.ts";
import { ConfirmButton } from "../../ui/action-button.tsx";
import { Input } from "../../ui/fields.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { Mail } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { ShownOnce, useCreateWithSecret } from "../../ui/shown-once.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { AccessFields, type AccessValues, accessInput, accessValues, Grants, PhoneGrants } from "./access.tsx";

export function Invitations(): ReactNode {
  const { api } = useWorkspace();
  const revoke = ({ id, email }: Invitation): ReactNode => (
    <ConfirmButton
      kind="quiet"
      question={`Revoke the invitation for ${email}?`}
      consequence="Its link stops working."
      confirm="Revoke invitation"
      done="Revoked."
      run={() => api.send("DELETE", path("/invitations/{id}", id))}
    >
      Revoke
    </ConfirmButton>
  );
  const who = (invitation: Invitation): ReactNode => (
    <Wrapped>
      <p className="font-medium">{invitation.email}</p>
      <PhoneGrants {...invitation} />
    </Wrapped>
  );
  return (
    <Section title="Pending invitations">
      <Loaded query={useList("/invitations", { query: { status: "pending" } })}>
        {(invitations) =>
          invitations.length === 0 ? (
            <Empty icon={Mail} title="No pending invitations">
              An invitation is a link that you send yourself.
            </Empty>
          ) : (
            <Table
              label="Pending invitations"
              rows={invitations}
              rowKey={byId}
              columns={[
                { header: "Email", grows: true, cell: who },
                {
                  header: "Access",
                  isMinor: true,
                  cell: (each) =>
                    each.role === "admin" ? (
                      "Admin"
                    ) : (
                      <Wrapped>
                        <Grants {...each} />
                      </Wrapped>
                    ),
                },
                { header: "Invited by", isMinor: true, cell: (each) => each.created_by.name },
                { header: "Expires", cell: (each) => <Time at={each.expires_at} format="date" /> },
                { header: "Actions", isActions: true, cell: revoke },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

export function InviteDialog({ close }: { close(): void }): ReactNode {
  const { api, project } = useWorkspace();
  const hasGitHub = useRead("/sign_in").data?.sign_in.github ?? true;
  const grants = project ? [{ project_id: project.id, role: "viewer" as const }] : [];
  const draft = useDraft({ email: "", ...accessValues({ role: "member", grants }) } as AccessValues & {
    email: string;
  });
  const create = useCreateWithSecret<Invitation>("invitation", "url");
  const [made, setMade] = useState<Invitation>();
  async function invite(): Promise<void> {
    const body = { email: draft.values.email, ...(await accessInput(api, draft.values)) };
    setMade(await create(body));
  }
  if (made?.url) {
    return (
      <ShownOnce what="invitation link" text={made.url} close={close}>
        Send it to {made.email}. It works once, for 7 days, and for nobody else.
      </ShownOnce>
    );
  }
  return (
    <FormDialog title="Invite someone" submit="Create link" draft={draft} run={invite} close={close} staysOpen>
      {!hasGitHub && (
        <Notice tone="warn" title="Sign-in with GitHub is not set up">
          Nobody can accept an invitation until it is.
        </Notice>
      )}
      <Input
        {...draft.bind("email")}
        label="Email"
        inputMode="email"
        hint="It must be verified on their GitHub account."
      />
      <AccessFields draft={draft} />
    </FormDialog>
  );
}
