import type { z } from "zod";
import { found } from "../core/domain/refusal.ts";
import { ADMIN, type GivenRights } from "../core/domain/team.ts";
import type { Organisation } from "../core/store/organisation.ts";
import type { MemberUpdate } from "./schemas/teams.ts";

/** An admin keeps no grants, so a later demotion gives only what it names. */
export async function rightsFrom(
  organisation: Organisation,
  given: z.output<typeof MemberUpdate>,
  current: GivenRights = { role: "member", grants: [] },
): Promise<GivenRights> {
  const grants = await Promise.all(
    (given.grants ?? []).map(async ({ project_id, role }, index) => {
      const project = found(await organisation.project(project_id), `grants.${index}.project_id: Project`);
      return { projectId: project.id, role };
    }),
  );
  if ((given.role ?? current.role) === "admin") return ADMIN;
  return { role: "member", grants: given.grants === undefined ? current.grants : grants };
}
