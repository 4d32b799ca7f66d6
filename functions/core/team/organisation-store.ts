/**
 * An organisation and its projects. Each project also has a pointer back to its organisation, for work that knows only
 * a project's id.
 */
import { LONGEST_REQUEST } from "../platform/clock.ts";
import { isId } from "../platform/ids.ts";
import type { Item } from "../platform/item.ts";
import type { Runtime } from "../platform/runtime.ts";
import { Scope } from "../platform/scope.ts";
import type { Page } from "../platform/table.ts";
import type { Sealed } from "../platform/vault.ts";

export interface OrganisationItem extends Item {
  kind: "organisation";
  id: string;
  name: string;
  createdAt: number;
  /** The one owner. A transfer is a single write to this field. */
  ownerId: string;
  retentionDays: 7 | 30 | 90;
  alertWebhook?: Sealed<"alert-webhook", { url: string; secret: string }>;
  /** Projects whose deletion may be under way. */
  leaving?: Leaving[];
}

interface Leaving {
  projectId: string;
  until: number;
}

export interface ProjectItem extends Item {
  kind: "project";
  /** Absent while it may hold events that were stored before tenants were indexed. */
  tenantsAreIndexed?: true;
  id: string;
  name: string;
  createdAt: number;
}

interface Pointer extends Item {
  organisationId: string;
}

/** The scope of the few items that have no owner. Each leads to one, from a credential or from a scheduled task. */
export function installation(runtime: Runtime): Scope {
  return new Scope(runtime, "hookrail");
}

export class Organisation extends Scope {
  /** Every organisation starts with one project. */
  static async create(runtime: Runtime, id: string, name: string, ownerId: string): Promise<Organisation> {
    const organisation = new Organisation(runtime, id);
    await organisation.#setUp(name, ownerId);
    return organisation;
  }

  /** The organisation that a deployment starts with, made on first use. */
  static async first(runtime: Runtime): Promise<Organisation> {
    const key = installation(runtime).key("first");
    await runtime.table.mutate<Pointer>(key, (pointer) =>
      pointer ? undefined : { ...key, kind: "pointer", organisationId: runtime.ids.short("org") },
    );
    const { organisationId } = (await runtime.table.get<Pointer>(key)) as Pointer;
    const organisation = new Organisation(runtime, organisationId);
    if (!(await organisation.read())) await organisation.#setUp("My organisation", organisation.firstOwnerId);
    return organisation;
  }

  static async ofProject(runtime: Runtime, projectId: string): Promise<Organisation | undefined> {
    const pointer = await runtime.table.get<Pointer>(new Scope(runtime, projectId).key("organisation"));
    return pointer && new Organisation(runtime, pointer.organisationId);
  }

  static async *all(runtime: Runtime): AsyncGenerator<Organisation> {
    for await (const { sk } of runtime.table.walk(installation(runtime).partition("organisations"))) {
      yield new Organisation(runtime, sk);
    }
  }

  /** The first organisation starts with an owner whom nobody invited. Their id follows from its own. */
  get firstOwnerId(): string {
    return this.id.replace("org", "usr");
  }

  /** The project that it started with, which may have been renamed or deleted since. */
  get firstProjectId(): string {
    return this.id.replace("org", "prj");
  }

  read(): Promise<OrganisationItem | undefined> {
    return this.table.get<OrganisationItem>(this.key("organisation"));
  }

  change(
    change: (current: OrganisationItem) => OrganisationItem | undefined | Promise<OrganisationItem | undefined>,
  ): Promise<OrganisationItem | undefined> {
    return this.table.mutate<OrganisationItem>(this.key("organisation"), (current) => current && change(current));
  }

  async project(id: string): Promise<ProjectItem | undefined> {
    return isId("prj", id) ? this.table.get<ProjectItem>(this.key("projects", id)) : undefined;
  }

  /** Oldest first. */
  projects(after: string | undefined, limit: number): Promise<Page<ProjectItem>> {
    return this.table.page<ProjectItem>(this.partition("projects"), { after, limit });
  }

  allProjects(): Promise<ProjectItem[]> {
    return Array.fromAsync(this.table.walk<ProjectItem>(this.partition("projects")));
  }

  async createProject(name: string, id: string): Promise<ProjectItem> {
    const pointer = new Scope(this.runtime, id).key("organisation");
    await this.table.put<Pointer>({ ...pointer, kind: "pointer", organisationId: this.id });
    return this.table.ensure({
      ...this.key("projects", id),
      kind: "project",
      id,
      name,
      createdAt: this.now(),
      tenantsAreIndexed: true,
    });
  }

  async changeProject(id: string, change: (current: ProjectItem) => ProjectItem): Promise<ProjectItem | undefined> {
    if (!isId("prj", id)) return undefined;
    return this.table.mutate<ProjectItem>(this.key("projects", id), (current) => current && change(current));
  }

  /**
   * Whether the project exists and is not being deleted. Ask after writing into it: if this is true, a deletion that
   * begins later will see what was written.
   */
  async keepsProject(id: string): Promise<boolean> {
    const leaving = (await this.read())?.leaving ?? [];
    const isLeaving = leaving.some(({ projectId, until }) => projectId === id && until > this.now());
    return !isLeaving && (await this.project(id)) !== undefined;
  }

  /**
   * False if it is the organisation's last project. Each deletion is first announced on the organisation's item, or two
   * at once could each see the other's project and leave none. `confirm` runs after that, and throws to call it off.
   */
  async removeProject(projectId: string, confirm: () => Promise<void>): Promise<boolean> {
    const announced = await this.change(async (current) => {
      const others = (current.leaving ?? []).filter(({ until }) => until > this.now());
      const leaving = [...others, { projectId, until: this.now() + LONGEST_REQUEST }];
      const staying = (await this.allProjects()).filter(({ id }) => leaving.every((each) => each.projectId !== id));
      return staying.length > 0 ? { ...current, leaving } : undefined;
    });
    if (!announced) return false;
    await confirm().catch(async (error: unknown) => {
      const until = announced.leaving?.at(-1)?.until;
      const isOthers = (each: Leaving): boolean => each.projectId !== projectId || each.until !== until;
      await this.change((current) => ({ ...current, leaving: current.leaving?.filter(isOthers) }));
      throw error;
    });
    return this.table.remove(this.key("projects", projectId));
  }

  /** Safe to repeat: the first project's id follows from the organisation's, whose own item comes last. */
  async #setUp(name: string, ownerId: string): Promise<void> {
    await this.table.put({ ...new Scope(this.runtime, ownerId).key("organisations", this.id), kind: "pointer" });
    await this.table.put({ ...installation(this.runtime).key("organisations", this.id), kind: "pointer" });
    await this.createProject("Default", this.firstProjectId);
    await this.table.create<OrganisationItem>({
      ...this.key("organisation"),
      kind: "organisation",
      id: this.id,
      name,
      ownerId,
      createdAt: this.now(),
      retentionDays: 30,
    });
  }
}
