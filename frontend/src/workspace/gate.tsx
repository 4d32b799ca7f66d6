import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { Api } from "../api/client.ts";
import { ApiContext } from "../api/context.ts";
import { hasStatus } from "../api/errors.ts";
import type { Session } from "../api/types.ts";
import { Shell } from "../shell/shell.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { buttonStyle } from "../ui/button.tsx";
import { StandalonePage } from "../ui/standalone-page.tsx";
import { Failure, Loading } from "../ui/states.tsx";
import { chooseProject } from "./choose-project.ts";
import { signOut, useSession } from "./session.ts";
import { forgetSignIn } from "./sign-in-memory.ts";
import { WorkspaceContext } from "./workspace.ts";

const LAST_PROJECT = "hookrail.project";

/** Wraps every screen that needs a session, and sends whoever has none to the sign-in page. */
export function Gate(): ReactNode {
  const { data, error, refetch } = useSession();
  if (hasStatus(error, 401)) return <ToSignIn />;
  if (data) return <SignedIn session={data.session} />;
  return (
    <StandalonePage title="Hookrail">{error ? <Failure error={error} retry={refetch} /> : <Loading />}</StandalonePage>
  );
}

function ToSignIn(): ReactNode {
  const navigate = useNavigate();
  useEffect(() => {
    const next = location.pathname + location.search + location.hash;
    void navigate({ to: "/login", search: { next: next === "/" ? undefined : next }, replace: true });
  }, [navigate]);
  return null;
}

function SignedIn({ session }: { session: Session }): ReactNode {
  const named = useSearch({ strict: false }).project;
  const navigate = useNavigate();
  const current = chooseProject(session, named, localStorage.getItem(LAST_PROJECT));
  const projectId = current?.project?.id;

  useEffect(forgetSignIn, []);

  // The address always names the project, so that a copied link opens in the right one.
  useEffect(() => {
    if (!projectId) return;
    localStorage.setItem(LAST_PROJECT, projectId);
    if (!named)
      void navigate({ to: ".", search: (search) => ({ ...search, project: projectId }), hash: true, replace: true });
  }, [named, projectId, navigate]);

  if (!current) return <NoAccess belongs={session.organisations.length > 0} />;
  const workspace = {
    ...current,
    session,
    api: new Api({ organisationId: current.organisation.id, projectId, role: current.project?.role }),
    canEdit: current.project?.role === "editor",
    isAdmin: current.organisation.role !== "member",
  };
  return (
    <WorkspaceContext value={workspace}>
      <ApiContext value={workspace.api}>
        <Shell />
      </ApiContext>
    </WorkspaceContext>
  );
}

function NoAccess({ belongs }: { belongs: boolean }): ReactNode {
  return (
    <StandalonePage title={belongs ? "This project is out of your reach" : "You belong to no organisation"}>
      <p className="text-muted">
        {belongs ? "It was deleted, or you have not been granted it. Ask an admin." : "Ask an admin for an invitation."}
      </p>
      {belongs && (
        <a href="/" className={buttonStyle("primary")}>
          Go to your projects
        </a>
      )}
      <ActionButton run={signOut}>Sign out</ActionButton>
    </StandalonePage>
  );
}
