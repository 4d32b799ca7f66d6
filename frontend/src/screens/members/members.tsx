import type { ReactNode } from "react";
import type { Version } from "../../api/client.ts";
import { useEdit, useFresh } from "../../api/edit.ts";
import { useList } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Member } from "../../api/types.ts";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Badge } from "../../ui/badge.tsx";
import { FormDialog, LoadedDialog } from "../../ui/form-dialog.tsx";
import { UserPlus } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Wrapped } from "../../ui/wrapped.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { AccessFields, type AccessValues, accessInput, accessValues, Grants, PhoneGrants } from "./access.tsx";
import { Invitations, InviteDialog } from "./invitations.tsx";
import { confirmRevoking } from "./sent-invitations.ts";

const ROLE_NAMES = { owner: "Owner", admin: "Admin", member: "Member" };

export function Members(): ReactNode {
  const { organisation, session } = useWorkspace();
  const who = (member: Member): ReactNode => (
    <Wrapped>
      <p className="font-medium">
        {member.name} {member.id === session.user.id && <span className="font-normal text-muted">(you)</span>}
      </p>
      <p className="text-muted text-xs">
        {[member.email, member.github_login && `@${member.github_login}`].filter(Boolean).join(" · ")}
      </p>
      {member.role === "member" && <PhoneGrants {...member} />}
    </Wrapped>
  );
  return (
    <Page
      title="Members"
      about={`The people in ${organisation.name}.`}
      isNarrow
      actions={
        <DialogButton kind="primary" dialog={(close) => <InviteDialog close={close} />}>
          <UserPlus />
          Invite
        </DialogButton>
      }
    >
      <Loaded query={useList("/members")}>
        {(members) => (
          <Table
            label="Members"
            rows={members}
            rowKey={byId}
            columns={[
              { header: "Name", grows: true, cell: who },
              {
                header: "Role",
                cell: ({ role }) => <Badge tone={role === "member" ? "neutral" : "info"}>{ROLE_NAMES[role]}</Badge>,
              },
              {
                header: "Projects",
                isMinor: true,
                cell: (member) => (
                  <Wrapped>
                    <Grants {...member} />
                  </Wrapped>
                ),
              },
              {
                header: "Actions",
                isActions: true,
                cell: (member) => member.role !== "owner" && <MemberButtons member={member} />,
              },
            ]}
          />
        )}
      </Loaded>
      <Invitations />
    </Page>
  );
}

function MemberButtons({ member }: { member: Member }): ReactNode {
  const { api, organisation, session } = useWorkspace();
  async function remove(): Promise<void> {
    await confirmRevoking(api, member, "Remove and revoke");
    await api.send("DELETE", path("/members/{id}", member.id));
  }
  return (
    <div className="flex justify-end max-md:flex-col max-md:items-end">
      <DialogButton kind="quiet" dialog={(close) => <AccessDialog member={member} close={close} />}>
        Edit
      </DialogButton>
      {organisation.role === "owner" && (
        <ConfirmButton
          kind="quiet"
          question={`Make ${member.name} the owner?`}
          consequence="You become an admin. Only they can hand ownership back."
          confirm="Transfer ownership"
          done="Ownership transferred."
          run={() => api.send("POST", "/organisation/ownership_transfer", { member_id: member.id })}
        >
          Make owner
        </ConfirmButton>
      )}
      {member.id !== session.user.id && (
        <ConfirmButton
          kind="quiet"
          question={`Remove ${member.name}?`}
          consequence="They lose access at once. Check the API keys for any that they created."
          confirm="Remove member"
          done="Removed."
          run={remove}
        >
          Remove
        </ConfirmButton>
      )}
    </div>
  );
}

function AccessDialog({ member, close }: { member: Member; close(): void }): ReactNode {
  const frame = { title: `Access for ${member.name}`, close };
  return (
    <LoadedDialog {...frame} query={useFresh<Member>(path("/members/{id}", member.id), "member")}>
      {(version) => <AccessForm {...frame} version={version} />}
    </LoadedDialog>
  );
}

function AccessForm({ version, ...frame }: { version: Version<Member>; title: string; close(): void }): ReactNode {
  const { api } = useWorkspace();
  const edit = useEdit<Member, AccessValues>(version, { valuesOf: accessValues });
  async function save(): Promise<void> {
    if (edit.saved.role === "admin" && edit.values.role === "member") {
      await confirmRevoking(api, edit.saved, "Demote and revoke");
    }
    await edit.save(await accessInput(api, edit.values));
  }
  return (
    <FormDialog {...frame} submit="Save" done="Saved." draft={edit} run={save}>
      <AccessFields draft={edit} />
    </FormDialog>
  );
}
