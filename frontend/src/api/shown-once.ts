import type { Api } from "./client.ts";
import { hasStatus, isTransient } from "./errors.ts";
import { path } from "./routes.ts";
import { forgetWrites } from "./writes.ts";

export type SecretKind = "api_key" | "invitation";

export interface SecretMaker<Item> {
  create(body: object): Promise<Item>;
  /** Revokes what a call whose reply was lost may have made. Says whether there was such a call. */
  revokeUnseen(): Promise<boolean>;
}

/**
 * Creates keys or invitations, whose `secret` field is in the first reply only. If that reply is lost, the record is
 * one that nobody can use. Repeating the call gives its id, so that it can be revoked.
 */
export function secretMaker<Item extends { id: string }>(
  api: Api,
  kind: SecretKind,
  secret: keyof Item,
): SecretMaker<Item> {
  let unconfirmed: object | undefined;
  const post = async (body: object): Promise<Item> =>
    Reflect.get(await api.send("POST", `/${kind}s`, JSON.stringify(body)), kind);

  async function revokeUnseen(): Promise<boolean> {
    if (!unconfirmed) return false;
    try {
      await api.send("DELETE", path(`/${kind}s/{id}`, (await post(unconfirmed)).id));
    } catch (error) {
      // Input that is refused made nothing the first time either.
      if (!hasStatus(error, 422)) throw error;
    }
    unconfirmed = undefined;
    forgetWrites({ succeeded: true });
    return true;
  }

  async function create(body: object): Promise<Item> {
    await revokeUnseen();
    const made = await post(body).catch((error) => {
      if (isTransient(error)) unconfirmed = body;
      throw error;
    });
    if (made[secret]) return made;
    // This repeated a call from an earlier dialog, which could not be revoked then.
    unconfirmed = body;
    return create(body);
  }
  return { create, revokeUnseen };
}
