import { createCipheriv, createDecipheriv, createHmac, hash, hkdfSync, timingSafeEqual } from "node:crypto";
import { once } from "./once.ts";
import { pooledRandomBytes } from "./random.ts";

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** The first byte of a ciphertext names the key that made it, so that a later key can be told from this one. */
const KEY_ID = 1;

/** What a value is encrypted for. The names are authenticated with stored values, so none can be changed. */
export const PURPOSES = [
  "source",
  "destination",
  "transform",
  "refetch",
  "alert-webhook",
  "event-body",
  "event-secrets",
  "attempt",
  "api-reply",
  "listener-ticket",
  "sign-in",
  "audit",
] as const;
export type Purpose = (typeof PURPOSES)[number];

/** An encrypted JSON value. The compiler refuses to store or open it under another purpose. */
export type Sealed<P extends Purpose, T> = Uint8Array & { readonly purpose?: P; readonly holds?: T };

interface Keys {
  cipher: Buffer;
  /** Opens what release 0.1.0 encrypted, which has no key id and is bound to its owner alone. */
  firstCipher: Buffer;
  digest: Buffer;
}

/**
 * Encrypts with AES-256-GCM under the deployment's key. A ciphertext is the key id, the IV, the data and the tag.
 * It opens only for the same owner (a project or an organisation) and purpose. Both are authenticated, not stored.
 */
export class Vault {
  #keys: Keys | undefined;
  /** Each delivery opens its route's secrets several times. A text stays only while its ciphertext is in memory. */
  readonly #opened = new WeakMap<Uint8Array, { owner: string; purpose: Purpose; json: string }>();

  /** Must finish before any other method is used. */
  readonly unlock: () => Promise<void>;

  constructor(readMasterKey: () => Promise<string>) {
    this.unlock = once(async () => {
      const master = await readMasterKey();
      const derive = (label: string): Buffer => Buffer.from(hkdfSync("sha256", master, "hookrail", label, 32));
      this.#keys = { cipher: derive(`cipher ${KEY_ID}`), firstCipher: derive("cipher"), digest: derive("digest") };
    });
  }

  seal<P extends Purpose, T>(owner: string, purpose: P, value: T): Sealed<P, T> {
    return this.encrypt(owner, purpose, Buffer.from(JSON.stringify(value)));
  }

  open<P extends Purpose, T>(owner: string, purpose: NoInfer<P>, sealed: Sealed<P, T>): T {
    let opened = this.#opened.get(sealed);
    if (opened?.owner !== owner || opened.purpose !== purpose) {
      opened = { owner, purpose, json: this.decrypt(owner, purpose, sealed).toString() };
      this.#opened.set(sealed, opened);
    }
    return JSON.parse(opened.json);
  }

  encrypt(owner: string, purpose: Purpose, plain: Uint8Array): Buffer {
    const iv = pooledRandomBytes(IV_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key("cipher"), iv).setAAD(binding(owner, purpose));
    return Buffer.concat([Buffer.of(KEY_ID), iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  decrypt(owner: string, purpose: Purpose, sealed: Uint8Array): Buffer {
    // A value from release 0.1.0 starts with a random byte, so one in 256 seems to have a key id. The tag decides.
    const plain =
      (sealed[0] === KEY_ID && decipher(this.#key("cipher"), binding(owner, purpose), sealed.subarray(1))) ||
      decipher(this.#key("firstCipher"), Buffer.from(owner), sealed);
    if (!plain) throw new Error(`A value (${purpose}) of ${owner} is damaged, or was encrypted under another key`);
    return plain;
  }

  /** A digest that cannot be guessed at offline, for values that may be weak. */
  digest(text: string): string {
    return createHmac("sha256", this.#key("digest")).update(text).digest("base64url");
  }

  #key(name: keyof Keys): Buffer {
    if (!this.#keys) throw new Error("The vault is used before it is unlocked");
    return this.#keys[name];
  }
}

function binding(owner: string, purpose: Purpose): Buffer {
  return Buffer.from(`${purpose}#${owner}`);
}

/** `bytes` are the IV, the data and the tag. Gives nothing if the tag does not match. */
function decipher(key: Buffer, boundTo: Buffer, bytes: Uint8Array): Buffer | undefined {
  if (bytes.length < IV_BYTES + TAG_BYTES) return undefined;
  const cipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, IV_BYTES))
    .setAAD(boundTo)
    .setAuthTag(bytes.subarray(-TAG_BYTES));
  const plain = cipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES));
  try {
    cipher.final();
    return plain;
  } catch {
    return undefined;
  }
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "base64url");
}

/** Compares in constant time, whatever the lengths. */
export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}
