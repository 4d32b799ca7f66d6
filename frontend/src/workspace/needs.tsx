import { Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { FolderLock, Lock } from "../ui/icons.ts";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { useWorkspace } from "./workspace.ts";

export function NeedsProject(): ReactNode {
  if (useWorkspace().project) return <Outlet />;
  return (
    <Page title="No projects">
      <Empty icon={FolderLock} title="You have not been granted a project">
        An admin of this organisation can give you one on the Members page.
      </Empty>
    </Page>
  );
}

export function NeedsEditor(): ReactNode {
  return useWorkspace().canEdit ? <Outlet /> : <Forbidden who="an editor of this project" />;
}

export function NeedsAdmin(): ReactNode {
  return useWorkspace().isAdmin ? <Outlet /> : <Forbidden who="an admin" />;
}

function Forbidden({ who }: { who: string }): ReactNode {
  return (
    <Page title="Not allowed">
      <Empty icon={Lock} title={`Only ${who} can open this page`}>
        An admin can change your role on the Members page.
      </Empty>
    </Page>
  );
}
