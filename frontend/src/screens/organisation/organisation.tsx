import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { Plus } from "../../ui/icons.ts";
import { NameDialog, RenameDialog } from "../../ui/name-dialog.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Page } from "../../ui/page.tsx";
import { Section } from "../../ui/section.tsx";
import { startOver, switchOrganisation } from "../../workspace/session.ts";
import { useWorkspace } from "../../workspace/workspace.ts";
import { Grants } from "../members/access.tsx";
import { confirmRevoking } from "../members/sent-invitations.ts";
import { GitHubSignIn, LINKING } from "../sign-in/github.tsx";
import { signInProblem } from "../sign-in/problems.ts";

export function OrganisationPage(): ReactNode {
  const { api, organisation, isAdmin } = useWorkspace();
  const { error } = useSearch({ strict: false });
  async function create(name: string): Promise<void> {
    const reply = await api.send("POST", "/organisations", { name });
    await switchOrganisation(reply.organisation.id);
  }
  const actions = (
    <>
      <DialogButton dialog={(close) => <RenameDialog kind="organisation" route="/organisation" close={close} />}>
        Rename
      </DialogButton>
      <DialogButton
        dialog={(close) => (
          <NameDialog title="New organisation" submit="Create organisation" run={create} close={close} />
        )}
      >
        <Plus />
        New organisation
      </DialogButton>
    </>
  );
  return (
    <Page
      title="Organisation"
      isNarrow
      actions={isAdmin && actions}
      notice={error && <Notice tone="warn" role="alert" title={signInProblem(error)} />}
    >
      <Facts>
        <Fact label="Name">{organisation.name}</Fact>
        <Fact label="ID">
          <code className="select-all">{organisation.id}</code>
        </Fact>
      </Facts>
      <You />
    </Page>
  );
}

function You(): ReactNode {
  const { api, organisation, session, isAdmin } = useWorkspace();
  const { user } = session;
  async function leave(): Promise<void> {
    if (isAdmin) await confirmRevoking(api, user, "Leave and revoke");
    await api.send("DELETE", "/organisation/membership");
    return startOver("/");
  }
  const actions = organisation.role !== "owner" && (
    <ConfirmButton
      question={`Leave ${organisation.name}?`}
      consequence="You will need a new invitation to come back."
      confirm="Leave organisation"
      run={leave}
    >
      Leave
    </ConfirmButton>
  );
  return (
    <Section title="You" actions={actions}>
      <Facts>
        <Fact label="Name">{user.name}</Fact>
        <Fact label="Role">
          <span className="capitalize">{organisation.role}</span>
        </Fact>
        <Fact label="Projects">
          <Grants
            role={organisation.role}
            grants={organisation.projects.map(({ id, role }) => ({ project_id: id, role }))}
          />
        </Fact>
        <Fact label="Email" otherwise="Unknown, so you get no alert mail.">
          {user.email}
        </Fact>
        <Fact label="GitHub">{user.github_login ? `@${user.github_login}` : <GitHubSignIn intent={LINKING} />}</Fact>
      </Facts>
    </Section>
  );
}
