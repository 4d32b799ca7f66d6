import { versioned } from "../platform/formats.ts";
import { randomToken } from "../platform/ids.ts";
import type { Key } from "../platform/item.ts";
import type { Scope } from "../platform/scope.ts";
import type { Update } from "../platform/table.ts";
import { wokenAt } from "../work/due.ts";
import type { Job } from "../work/job.ts";
import type { HasOutbox } from "../work/outbox.ts";
import { Watchlist } from "./watchlist-store.ts";

/** An item of its own, so that counting failures never conflicts with an edit of the connection, or empties a cache. */
export interface Health extends HasOutbox {
  kind: "health";
  failures: number;
  firstFailureAt?: number;
  unhealthySince?: number;
  /** People were told that it is unhealthy, and not yet that it has recovered. A reset by hand leaves this. */
  alerted?: true;
  /** The id of the latest alert about this connection's health, which the next one must not overtake. */
  lastAlertId?: string;
}

export const UNHEALTHY_AFTER = 5;

/** Each change of state is one conditional write that also carries its alert, so it is recorded exactly once. */
export class Healths {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  key(connectionId: string): Key {
    return this.#scope.key(`health#${connectionId}`);
  }

  get(connectionId: string): Promise<Health | undefined> {
    return this.#scope.table.get<Health>(this.key(connectionId));
  }

  async countFailure(connectionId: string): Promise<Health> {
    const health = await this.#update(connectionId, {
      creates: "health",
      expression: "SET #firstFailureAt = if_not_exists(#firstFailureAt, :now) ADD #failures :one",
      values: { ":now": this.#scope.now(), ":one": 1 },
    });
    return health as Health;
  }

  /** Undefined if it is marked already, or has succeeded meanwhile. */
  async markUnhealthy(connectionId: string, since: number, alert: Job): Promise<Health | undefined> {
    await new Watchlist(this.#scope).add(connectionId);
    const { set, values } = this.#withAlert(connectionId, alert);
    return this.#update(connectionId, {
      expression: `SET #unhealthySince = :since, #alerted = :yes, ${set}`,
      condition: "attribute_not_exists(#unhealthySince) AND #failures >= :threshold",
      values: { ...values, ":since": since, ":yes": true, ":threshold": UNHEALTHY_AFTER },
    });
  }

  /** People are about to be told of trouble in another way, and must then hear of the recovery too. */
  async markAlerted(connectionId: string): Promise<void> {
    await this.#update(connectionId, {
      expression: "SET #alerted = :yes",
      condition: "attribute_exists(#failures)",
      values: { ":yes": true },
    });
  }

  /** For an alert that is stored with the connection, and not here. */
  async noteAlert(connectionId: string, alertId: string): Promise<void> {
    await this.#update(connectionId, {
      expression: "SET #lastAlertId = :alertId",
      condition: "attribute_exists(#failures)",
      values: { ":alertId": alertId },
    });
  }

  /** Undefined unless an alert has said that the connection is unhealthy. */
  markRecovered(connectionId: string, alert: Job): Promise<Health | undefined> {
    const { set, values } = this.#withAlert(connectionId, alert);
    return this.#update(connectionId, {
      expression: `SET #failures = :zero, ${set} REMOVE #firstFailureAt, #unhealthySince, #alerted`,
      condition: "attribute_exists(#alerted)",
      values: { ...values, ":zero": 0 },
    });
  }

  /** Undefined if there was nothing to reset, or if a recovery is to be announced and `byHand` is not set. */
  reset(connectionId: string, { byHand = false } = {}): Promise<Health | undefined> {
    return this.#update(connectionId, {
      expression: "SET #failures = :zero REMOVE #firstFailureAt, #unhealthySince",
      condition: `#failures > :zero${byHand ? "" : " AND attribute_not_exists(#alerted)"}`,
      values: { ":zero": 0 },
    });
  }

  async remove(connectionId: string): Promise<void> {
    await this.#scope.table.remove(this.key(connectionId));
  }

  #withAlert(connectionId: string, alert: Job): { set: string; values: Record<string, unknown> } {
    const { due, dueAt } = wokenAt("jobs", this.key(connectionId), this.#scope.now());
    return {
      set:
        "#outbox = list_append(if_not_exists(#outbox, :none), :alerts), #outboxId = :id, #due = :due, " +
        "#dueAt = :dueAt, #lastAlertId = :alertId",
      values: {
        ":alertId": alert.id,
        ":none": [],
        ":alerts": [versioned(alert)],
        ":id": randomToken(6),
        ":due": due,
        ":dueAt": dueAt,
      },
    };
  }

  #update(connectionId: string, update: Update): Promise<Health | undefined> {
    return this.#scope.table.update(this.key(connectionId), { ...update, returns: "ALL_NEW" }) as Promise<
      Health | undefined
    >;
  }
}
