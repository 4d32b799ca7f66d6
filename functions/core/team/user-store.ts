import type { Item, Key } from "../platform/item.ts";
import type { Runtime } from "../platform/runtime.ts";
import { Scope } from "../platform/scope.ts";
import { normalEmail } from "./names.ts";
import { installation, Organisation } from "./organisation-store.ts";

export interface GitHubIdentity {
  /** Never changes, whereas a login can be given up and taken by someone else. */
  id: number;
  login: string;
  name?: string;
}

export interface Profile {
  id: string;
  /** Absent only for the first owner, until they link an account. */
  github?: GitHubIdentity;
  email?: string;
}

interface UserItem extends Item, Profile {}

interface UserPointer extends Item {
  userId: string;
}

export function displayName({ github }: Profile): string {
  return github?.name ?? github?.login ?? "First owner";
}

/** A person, who may belong to several organisations. */
export class User extends Scope {
  static async ofGitHub(runtime: Runtime, githubId: number): Promise<User | undefined> {
    const pointer = await runtime.table.get<UserPointer>(githubKey(runtime, githubId));
    return pointer && new User(runtime, pointer.userId);
  }

  /** Gives a GitHub account to a user, by default a new one. If it has a user already, that one stands. */
  static async forGitHub(runtime: Runtime, githubId: number, userId = runtime.ids.short("usr")): Promise<User> {
    await runtime.table.create<UserPointer>({ ...githubKey(runtime, githubId), kind: "pointer", userId });
    return (await User.ofGitHub(runtime, githubId)) as User;
  }

  /** The first owner has no item until they link GitHub. Until then their email is whatever the operator sets. */
  async read(): Promise<Profile> {
    const { ownerEmail } = this.runtime.settings;
    const stored = await this.table.get<UserItem>(this.key("user"));
    return stored ?? { id: this.id, email: ownerEmail && normalEmail(ownerEmail) };
  }

  /** Records what GitHub says now. The email stays while it is still verified. False if another account is linked. */
  async saveGitHub(github: GitHubIdentity, verifiedEmails: string[]): Promise<boolean> {
    const key = this.key("user");
    const known = (await this.read()).email;
    const saved = await this.table.mutate<UserItem>(key, (current) => {
      if (current && current.github?.id !== github.id) return undefined;
      const email = verifiedEmails.find((each) => each === known) ?? verifiedEmails[0];
      return { ...key, kind: "user", id: this.id, github, email };
    });
    return saved !== undefined;
  }

  /** Written before the membership and never removed, so each must be checked against its organisation. */
  async pointAt(organisationId: string): Promise<void> {
    await this.table.put({ ...this.key("organisations", organisationId), kind: "pointer" });
  }

  /** Those that the person may belong to, oldest first. */
  async candidateOrganisations(): Promise<Organisation[]> {
    const pointers = await Array.fromAsync(this.table.walk(this.partition("organisations")));
    return pointers.map(({ sk }) => new Organisation(this.runtime, sk));
  }
}

function githubKey(runtime: Runtime, githubId: number): Key {
  return installation(runtime).key(`github#${githubId}`);
}
