import { createContext, use } from "react";
import type { Api } from "../api/client.ts";
import type { Organisation, Project, Session } from "../api/types.ts";

/** Who is signed in, where they are working, and what they may do there. */
export interface Workspace {
  session: Session;
  organisation: Organisation;
  /** Absent for a member who has been granted none. */
  project?: Project;
  api: Api;
  canEdit: boolean;
  isAdmin: boolean;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("This screen needs a signed-in workspace.");
  return workspace;
}
