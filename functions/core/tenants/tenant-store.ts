/** A project's tenants, in the order of their ids. None of this is read on an event's path. */
import { randomToken } from "../platform/ids.ts";
import type { Key } from "../platform/item.ts";
import { Refusal } from "../platform/refusal.ts";
import type { Scope } from "../platform/scope.ts";
import type { Page } from "../platform/table.ts";
import { sha256 } from "../platform/vault.ts";
import type { HasOutbox } from "../work/outbox.ts";

export interface Tenant extends HasOutbox {
  kind: "tenant";
  id: string;
  name?: string;
  email?: string;
  metadata?: [name: string, value: string][];
  /** A portal session is valid only while it names this. It is random, so a tenant that is made again has another. */
  sessionEpoch: string;
  createdAt: number;
  updatedAt: number;
  /** It was made while an earlier tenant of this id was being erased, whose events it must not see. */
  followsErasure?: true;
  /** It is deleted. Once its endpoints are gone the id is free, although the job may still be erasing events. */
  erasure?: { jobId: string; isIdFree?: true };
}

export class Tenants {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** A sort key is ASCII and at most 1 KB, so it holds the start of the id, to sort by, and a digest of all of it. */
  key(id: string): Key {
    return this.#scope.key("tenants", `${Buffer.from(id.toLowerCase()).toString("hex", 0, 64)}.${sha256(id)}`);
  }

  async get(id: string): Promise<Tenant | undefined> {
    const tenant = await this.getEvenIfErased(id);
    return tenant?.erasure ? undefined : tenant;
  }

  getEvenIfErased(id: string): Promise<Tenant | undefined> {
    return this.#scope.table.get<Tenant>(this.key(id));
  }

  /** The cursor is a sort key. */
  async page(after: string | undefined, limit: number): Promise<Page<Tenant>> {
    const page = await this.#scope.table.page<Tenant>(this.#scope.partition("tenants"), { after, limit });
    return { ...page, items: page.items.filter(({ erasure }) => !erasure) };
  }

  /** Whether any holds more than the id that a connection gave it. */
  async hasAnyDetails(): Promise<boolean> {
    for await (const tenant of this.#scope.table.walk<Tenant>(this.#scope.partition("tenants"))) {
      if (tenant.name ?? tenant.email ?? tenant.metadata) return true;
    }
    return false;
  }

  /** Makes the tenant if there is none. `change` gives undefined to leave it as it is. */
  async upsert(id: string, change?: (current: Tenant, exists: boolean) => Tenant | undefined): Promise<Tenant> {
    let current = this.blank(id);
    const written = await this.change(id, (stored) => {
      if (stored?.erasure && !stored.erasure.isIdFree) {
        throw new Refusal("in_progress", "The tenant is being erased. Try again in a moment.");
      }
      const exists = stored !== undefined && !stored.erasure;
      current = exists ? stored : { ...this.blank(id), followsErasure: stored && true };
      return change?.(current, exists) ?? (exists ? undefined : current);
    });
    return written ?? current;
  }

  /** `change` also sees one that is being erased. Undefined if it gave undefined. */
  change(
    id: string,
    change: (stored: Tenant | undefined) => Tenant | undefined | Promise<Tenant | undefined>,
  ): Promise<Tenant | undefined> {
    return this.#scope.table.mutate<Tenant>(this.key(id), change);
  }

  async endSessions(id: string): Promise<void> {
    await this.change(id, (stored) => stored && { ...stored, sessionEpoch: randomToken(9) });
  }

  blank(id: string): Tenant {
    const now = this.#scope.now();
    return { ...this.key(id), kind: "tenant", id, sessionEpoch: randomToken(9), createdAt: now, updatedAt: now };
  }

  /** Does nothing if the tenant has been made again since. */
  async purge(id: string, jobId: string): Promise<void> {
    await this.#scope.table.remove(this.key(id), "#erasure.#jobId = :id", { ":id": jobId });
  }
}
