/**
 * Written from PaystackOSS/doc-code-snippets, payments/webhooks.
 * Not confirmed by the provider: that a retry carries a new timestamp (inferred from its own check, which refuses an
 * old one).
 */

import * as read from "../event-types.ts";
import { hmac } from "../schemes/algorithms.ts";
import { seconds } from "../schemes/families.ts";
import { COMMAS, readPairs, valuesOf } from "../schemes/pairs.ts";
import { respelled } from "../schemes/respelled.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset, Scheme } from "../types.ts";
import { compact, numeric } from "./shared.ts";

const HEADER = "paystack-signature";
const KEY_ID = /(?<=(?:^|,) ?v1=)[^,:=]*:/g;

const bare = signature({
  header: "Paystack-Signature",
  algorithm: hmac("sha512"),
  key: "v1",
  template: "{timestamp}.{body}",
  time: seconds({ key: "t" }),
});

const spelled = (id: string): Scheme =>
  respelled(bare, HEADER, {
    read: (value) => value.replace(KEY_ID, ""),
    write: (value) => value.replace("v1=", () => `v1=${id}:`),
  });

/** Each signature follows the id of its key, as in `v1=id:signature`. Receivers skip one that has no id. */
const withKeyIds: Scheme = {
  ...spelled("sample"),
  keyProblem: (secret) => (secret.startsWith("whsec_") ? undefined : "lacks whsec_"),
  refresh(request, secret, url, now) {
    const pairs = readPairs(request.headers[HEADER] ?? "", COMMAS);
    for (const entry of valuesOf(pairs, "v1")) {
      const alone = { ...request, headers: { [HEADER]: `t=${valuesOf(pairs, "t")[0]},v1=${entry}` } };
      const fresh = spelled(entry.split(":")[0] ?? "").refresh?.(alone, secret, url, now);
      if (fresh?.[HEADER]) return fresh;
    }
    return {};
  },
};

export const preset = (): Preset => ({
  name: "Paystack",
  secret: [
    "Webhook secret or secret key",
    "The endpoint's whsec_ secret if it has one, or else the sk_ key under Settings, API Keys & Webhooks.",
  ],
  schemes: [withKeyIds, signature({ header: "X-Paystack-Signature", algorithm: hmac("sha512") })],
  mistake: [/^pk_(live|test)_/, "the public key"],
  type: read.field("event"),
  sample: [
    "charge.success",
    ({ type, id }) => ({
      body: { event: type, data: { id: numeric(id), reference: compact(id), amount: 4200, currency: "NGN" } },
    }),
  ],
});
