/**
 * Logs changes to records. `audited` gives a project or an organisation whose stores work as ever, except that a write
 * which changes a setting carries its audit event in the item's outbox. The change and its event are then one write,
 * so a crash keeps both or neither, and a refused or repeated call logs nothing.
 */
import type { Item, Key } from "../../platform/item.ts";
import { once } from "../../platform/once.ts";
import { found } from "../../platform/refusal.ts";
import type { Scope } from "../../platform/scope.ts";
import { Table } from "../../platform/table.ts";
import { NOT_DUE } from "../../work/due.ts";
import { dispatch, flushOutbox, type HasOutbox, withJobs } from "../../work/outbox.ts";
import { Organisation } from "../organisation-store.ts";
import { describeChange, isAudited } from "./changes.ts";
import { type AuditActor, type Author, auditItem } from "./event.ts";

/**
 * `author` is asked only if there is something to log. `only` lists the actions to log, or their first halves, where
 * the other writes are mere consequences.
 */
export function audited<S extends Scope>(scope: S, author: () => Author | Promise<Author>, only?: string[]): S {
  return scope.through(
    new AuditedTable(
      scope,
      once(async () => author()),
      only,
    ),
  );
}

/** For work on a project outside an API call. */
export function auditedAs<S extends Scope>(project: S, actor: AuditActor, only?: string[]): S {
  const author = async (): Promise<Author> => ({
    actor,
    organisation: found(await Organisation.ofProject(project.runtime, project.id), "Organisation"),
  });
  return audited(project, author, only);
}

/** Who `action` would be logged for in this scope, if it would be. A job that continues their work needs to know. */
export async function actorOf({ table }: Scope, action: string): Promise<AuditActor | undefined> {
  return table instanceof AuditedTable && table.logs(action) ? (await table.author()).actor : undefined;
}

/** Records are written with `ensure` and `mutate`, and every other call is left as it is. */
class AuditedTable extends Table {
  readonly author: () => Promise<Author>;
  readonly #plain: Scope;
  readonly #only: string[] | undefined;

  constructor(plain: Scope, author: () => Promise<Author>, only: string[] | undefined) {
    super(...plain.table.address);
    this.#plain = plain;
    this.author = author;
    this.#only = only;
  }

  logs(action: string): boolean {
    return this.#only?.some((each) => `${action}.`.startsWith(`${each}.`)) ?? true;
  }

  override async ensure<T extends Item>(item: T): Promise<T> {
    const stored = await this.#plain.table.ensure(await this.#withEvent(undefined, item));
    return isAudited(stored) && !startsJobs(undefined, item) ? this.#dispatched(stored) : stored;
  }

  override async mutate<T extends Item>(
    key: Key,
    change: (current: T | undefined) => T | undefined | Promise<T | undefined>,
  ): Promise<T | undefined> {
    let isOursToDispatch = false;
    const written = await this.#plain.table.mutate<T>(key, async (current) => {
      const next = await change(current);
      // A caller that starts jobs empties the outbox itself, at a moment of its choosing.
      isOursToDispatch = next !== undefined && isAudited(next) && !startsJobs(current, next);
      return next && this.#withEvent(current, next);
    });
    return written && isOursToDispatch ? this.#dispatched(written) : written;
  }

  /** A crash may have left an event in the item. */
  override async remove(...removal: Parameters<Table["remove"]>): Promise<boolean> {
    const [key, condition] = removal;
    if (condition === undefined) await flushOutbox(this.#plain, await this.get(key));
    return super.remove(...removal);
  }

  async #withEvent<T extends HasOutbox>(current: T | undefined, changed: T): Promise<T> {
    if (!isAudited(changed)) return changed;
    // Some stores build their item afresh, which must not drop what a crash has left in its outbox.
    const dropped = current?.outbox?.filter((entry) => !changed.outbox?.includes(entry)) ?? [];
    const what = describeChange(this.#plain.runtime.vault, current, changed);
    const entries = what && this.logs(what.action) ? [...dropped, auditItem(await this.author(), what)] : dropped;
    return entries.length > 0 ? withJobs(this.#plain, changed, ...entries) : changed;
  }

  async #dispatched<T extends HasOutbox>(item: T): Promise<T> {
    await dispatch(this.#plain, item);
    return { ...item, ...NOT_DUE, outbox: undefined };
  }
}

function startsJobs(current: HasOutbox | undefined, next: HasOutbox): boolean {
  return next.outbox !== undefined && next.outboxId !== current?.outboxId;
}
