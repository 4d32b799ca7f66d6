import type { ReactNode } from "react";
import type { Member, Organisation } from "../../api/types.ts";
import { ChoiceCards } from "../../ui/choices.tsx";
import { type Option, Select } from "../../ui/fields.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

export type Access = Pick<Member, "role" | "grants">;

const ROLES = [
  ["member", "Member", "Sees only the projects granted."],
  ["admin", "Admin", "Runs every project and setting."],
] as const;

export const PROJECT_ROLES: Option[] = [
  ["viewer", "Viewer"],
  ["editor", "Editor"],
];

export function grantText({ projects }: Organisation, grant: { project_id: string; role: string }): string {
  return `${projects.find(({ id }) => id === grant.project_id)?.name ?? "Deleted project"} (${grant.role})`;
}

export function accessText(organisation: Organisation, { role, grants }: Access): string {
  if (role !== "member") return "All projects";
  return grants.map((grant) => grantText(organisation, grant)).join(", ") || "No projects";
}

/** What the API takes: an admin needs no grants, and those of deleted projects are dropped. */
export function accessInput({ projects }: Organisation, { role, grants }: Access): Access {
  return {
    role,
    grants: role === "member" ? grants.filter((grant) => projects.some(({ id }) => id === grant.project_id)) : [],
  };
}

export function AccessFields({ access, onChange }: { access: Access; onChange(access: Access): void }): ReactNode {
  const { projects } = useWorkspace().organisation;
  function grant(projectId: string, role: string): void {
    const others = access.grants.filter((each) => each.project_id !== projectId);
    onChange({
      ...access,
      grants: role === "viewer" || role === "editor" ? [...others, { project_id: projectId, role }] : others,
    });
  }
  return (
    <>
      <ChoiceCards
        label="Role"
        options={ROLES}
        value={access.role}
        onChange={(role) => onChange({ ...access, role })}
      />
      {access.role === "member" && (
        <fieldset className="min-w-0 space-y-2">
          <legend className="font-medium">Projects</legend>
          {projects.map(({ id, name }) => (
            <div key={id} className="grid grid-cols-[minmax(0,1fr)_9rem] items-center gap-3">
              <span className="truncate">{name}</span>
              <Select
                label={`Access to ${name}`}
                hideLabel
                blank="No access"
                options={PROJECT_ROLES}
                value={access.grants.find((each) => each.project_id === id)?.role ?? ""}
                onChange={(role) => grant(id, role)}
              />
            </div>
          ))}
          <p className="text-muted text-xs">
            A viewer reads, and sees no credentials. An editor also changes, retries and replays.
          </p>
        </fieldset>
      )}
    </>
  );
}
