/**
 * The map of the table.
 *
 * There is one table. Every partition key starts with the id of the item's owner and a `#`. Stores make their keys
 * through a `Scope`, which is opened for one owner, so a handler cannot forget whose data it is reading. The names
 * below are part of the stored format, and must never change. A sort key of `#` marks a partition's main or only item.
 *
 * A "pointer" is an item that only lists or leads to another. It is written before its record, and readers check it
 * against that record.
 *
 * After a project's id:
 *
 *     partition                        sort key                     holds
 *     <source id>                      #, <connection id>           a source and its connections
 *     <destination id>                 #                            a destination
 *     version#<0-3>                    #                            copies of the configuration's version
 *     list#<src|dst|con>               an id                        pointers: the lists of those three
 *     keys#<src|dst|con>               a user's key                 which record has each configuration key
 *     pairs#<destination id>           a source's id                pointers: a destination's connections
 *     subscribers#<source>#<tenant>    a connection's id            pointers: who can get a published event
 *     tenant-connections#<tenant>      a connection's id            pointers: a tenant's connections
 *     watchlist                        a connection's id            pointers: those that may be paused or failing
 *     listeners                        a digest of a name           pointers: listeners by name
 *     catalogue#<source id>            a digest of the type         descriptions of event types
 *     portal, layout, organisation     #                            portal settings; log partitions; its organisation
 *     provider-keys#<name>             #                            a provider's public keys
 *
 *     events#<partition>               <event>, <event>#<conn.>     the log: each event with its deliveries
 *     details#<event id>               <connection id>#<n>          attempts that are not inside their delivery
 *     term#<digest>                    an event's id                the index of events, with its overflow
 *     quarantine                       a request's id               refused requests
 *     splits, splits#<batch id>        <source>#<batch>; an item    batches being split; lanes that wait for one
 *     claim#…, call#…, token#…         #                            dedupe keys; kept API replies; spent signed tokens
 *     dirty, tallies#<level>           a time                       marked slices of the log; metrics
 *     pruning                          #                            exists while events are being pruned
 *
 *     lanes#<owner id>, lane#<lane>    a lane; a position           the state of lanes; their entries
 *     rate#…, throttle#…, health#…     #                            rate windows; throttles; connections' health
 *     <job id>, <alert id>             #                            a job
 *     jobs#<all|running>               a job's id                   pointers: the jobs that people started
 *     notes#<job or request id>        a name                       what a bulk job has found; a release's kept reply
 *     deaths#<connection>, counted#…   a digest; #                  dead deliveries to alert about; those counted
 *     …-alert#<id>                     #                            when an alert was last raised
 *
 *     tenants, tenant-backfill         a tenant's id; #             tenants; how far old connections are enrolled
 *     tenant#<digest>                  <group>#<id>                 one tenant's sessions, quotas, slots and pointers
 *
 * After an organisation's id:
 *
 *     organisation                     #                            the organisation
 *     projects, members                an id                        its projects and members
 *     invitations, keys                an id                        its invitations and API keys
 *     audit                            an id                        the audit log
 *     audit-intents, audit-reads       a digest or a name           actions still to log; recent reads of a secret
 *     alert-attempts, locks            a digest                     the alert webhook's last attempt; locks on names
 *
 * After a user's id, `user` holds the person, and `organisations` pointers to those that they may belong to.
 *
 * After `hookrail` come the pointers that find an owner: `key#`, `session#`, `loginLink#` and `invitation#` from the
 * digest of a credential, `github#` from an account, and `first`, `organisations` and `listeners` for the operator and
 * the scheduled tasks.
 *
 * The one index, `due`, lists unfinished work across all owners (`work/due.ts`).
 */
import type { Key } from "./item.ts";
import type { Runtime } from "./runtime.ts";
import type { Table } from "./table.ts";
import type { Purpose, Sealed } from "./vault.ts";

/** The table as one project or organisation sees it. Every key made here starts with that owner's id. */
export class Scope {
  readonly runtime: Runtime;
  readonly table: Table;
  readonly id: string;

  constructor(runtime: Runtime, id: string, table = runtime.table) {
    this.runtime = runtime;
    this.table = table;
    this.id = id;
  }

  /** The same project, organisation or user, with stores that use `table`. */
  through(table: Table): this {
    const Same = this.constructor as new (runtime: Runtime, id: string, table: Table) => this;
    return new Same(this.runtime, this.id, table);
  }

  partition(name: string): string {
    return `${this.id}#${name}`;
  }

  key(partition: string, sk = "#"): Key {
    return { pk: this.partition(partition), sk };
  }

  seal<P extends Purpose, T>(purpose: P, value: T): Sealed<P, T> {
    return this.runtime.vault.seal(this.id, purpose, value);
  }

  open<P extends Purpose, T>(purpose: NoInfer<P>, sealed: Sealed<P, T>): T {
    return this.runtime.vault.open(this.id, purpose, sealed);
  }

  now(): number {
    return this.runtime.clock.now();
  }
}
