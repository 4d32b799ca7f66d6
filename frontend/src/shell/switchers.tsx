import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Select } from "../ui/fields.tsx";
import { toastFailure } from "../ui/toast.tsx";
import { switchOrganisation } from "../workspace/session.ts";
import { useWorkspace } from "../workspace/workspace.ts";

export function Switchers(): ReactNode {
  const { session, organisation, project } = useWorkspace();
  const navigate = useNavigate();
  return (
    <div className="space-y-2">
      {session.organisations.length > 1 ? (
        <Select
          label="Organisation"
          hideLabel
          value={organisation.id}
          onChange={(id) => switchOrganisation(id).catch(toastFailure)}
          options={session.organisations.map(({ id, name }) => [id, name])}
        />
      ) : (
        <p className="truncate px-1 text-muted text-xs">{organisation.name}</p>
      )}
      {project && (
        <Select
          label="Project"
          hideLabel
          value={project.id}
          onChange={(id) => navigate({ to: "/", search: { project: id } })}
          options={organisation.projects.map(({ id, name }) => [id, name])}
        />
      )}
    </div>
  );
}
