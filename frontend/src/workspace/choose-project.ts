import type { Organisation, Project, Session } from "../api/types.ts";

/**
 * The project that the address names, in whichever organisation it is. Without one, the project last used, or else the
 * first. A named project that is out of reach gives nothing: another must never be shown in its place.
 */
export function chooseProject(
  { organisations, organisation_id: current }: Session,
  named: string | undefined,
  remembered: string | null,
): { organisation: Organisation; project?: Project } | undefined {
  const holdsNamed = ({ projects }: Organisation): boolean => projects.some(({ id }) => id === named);
  const organisation = named
    ? organisations.find(holdsNamed)
    : (organisations.find(({ id }) => id === current) ?? organisations[0]);
  if (!organisation) return undefined;
  const project = organisation.projects.find(({ id }) => id === (named ?? remembered)) ?? organisation.projects[0];
  return { organisation, project };
}
