import { found } from "../domain/refusal.ts";
import { newSigningSecret } from "../outbound/signing.ts";
import type { Organisation } from "./organisation.ts";

export interface AlertWebhook {
  url: string;
  secret: string;
}

/** One for each organisation, sealed inside its item. */
export class AlertWebhookStore {
  readonly #organisation: Organisation;

  constructor(organisation: Organisation) {
    this.#organisation = organisation;
  }

  async get(): Promise<AlertWebhook | undefined> {
    const sealed = (await this.#organisation.read())?.alertWebhook;
    return sealed && this.#organisation.open(sealed);
  }

  /** The secret outlives a change of URL, so that receivers keep verifying. */
  async set(url: string): Promise<AlertWebhook> {
    const organisation = this.#organisation;
    const changed = await organisation.change((current) => {
      const secret = current.alertWebhook ? organisation.open(current.alertWebhook).secret : newSigningSecret();
      return { ...current, alertWebhook: organisation.seal({ url, secret }) };
    });
    return organisation.open(found(changed?.alertWebhook, "Organisation"));
  }

  async remove(): Promise<void> {
    await this.#organisation.change((current) => ({ ...current, alertWebhook: undefined }));
  }
}
