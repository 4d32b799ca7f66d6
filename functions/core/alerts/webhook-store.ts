import type { Failure } from "../http/failure.ts";
import { newSigningSecret } from "../payload/signing.ts";
import { DAY } from "../platform/clock.ts";
import { expiresAt, type Item, type Key } from "../platform/item.ts";
import { found } from "../platform/refusal.ts";
import type { Sealed } from "../platform/vault.ts";
import type { Organisation } from "../team/organisation-store.ts";
import type { AlertType } from "./alert.ts";

export interface AlertWebhook {
  url: string;
  secret: string;
}

export interface AlertAttempt {
  alertId: string;
  type: AlertType;
  attemptedAt: number;
  responseStatus?: number;
  failure?: Failure;
}

interface AttemptItem extends Item {
  kind: "alertAttempt";
  /** A failure's message can quote an address. */
  attempt: Sealed<"attempt", AlertAttempt>;
}

export const ATTEMPT_KEPT_FOR = 90 * DAY;

/** Sees the webhook that a write is about to replace, and throws to call the write off. */
type Check = (current: AlertWebhook | undefined) => void;

/** One for each organisation, sealed inside its item. */
export class AlertWebhookStore {
  readonly #organisation: Organisation;

  constructor(organisation: Organisation) {
    this.#organisation = organisation;
  }

  async get(): Promise<AlertWebhook | undefined> {
    const sealed = (await this.#organisation.read())?.alertWebhook;
    return sealed && this.#organisation.open("alert-webhook", sealed);
  }

  /** The secret outlives a change of URL, so that receivers keep verifying. */
  async set(url: string, check: Check): Promise<AlertWebhook> {
    const organisation = this.#organisation;
    const changed = await organisation.change((current) => {
      const webhook = current.alertWebhook && organisation.open("alert-webhook", current.alertWebhook);
      check(webhook);
      const secret = webhook?.secret ?? newSigningSecret();
      return { ...current, alertWebhook: organisation.seal("alert-webhook", { url, secret }) };
    });
    return organisation.open("alert-webhook", found(changed?.alertWebhook, "Organisation"));
  }

  async remove(check: Check): Promise<void> {
    await this.#organisation.change((current) => {
      check(current.alertWebhook && this.#organisation.open("alert-webhook", current.alertWebhook));
      return { ...current, alertWebhook: undefined };
    });
  }

  async lastAttempt(webhook: AlertWebhook): Promise<AlertAttempt | undefined> {
    const item = await this.#organisation.table.get<AttemptItem>(this.#attemptKey(webhook));
    return item && this.#organisation.open("attempt", item.attempt);
  }

  async recordAttempt(webhook: AlertWebhook, attempt: AlertAttempt): Promise<void> {
    await this.#organisation.table.put<AttemptItem>({
      ...this.#attemptKey(webhook),
      ...expiresAt(attempt.attemptedAt + ATTEMPT_KEPT_FOR),
      kind: "alertAttempt",
      attempt: this.#organisation.seal("attempt", attempt),
    });
  }

  /** Each URL has its own, so that a slow attempt on an earlier one is never shown as the result of this one. */
  #attemptKey({ url, secret }: AlertWebhook): Key {
    return this.#organisation.key("alert-attempts", this.#organisation.runtime.vault.digest(`${secret} ${url}`));
  }
}
