/** Written from the @adyen/api-library package and Adyen's "Verify HMAC signatures". */
import type { JsonValue } from "../../message/json.ts";
import { isoTime } from "../../platform/clock.ts";
import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { echo } from "../replies.ts";
import { hmacWithKeyIn } from "../schemes/algorithms.ts";
import { hasLookalike, withField } from "../schemes/body-fields.ts";
import { LOOKALIKE, MISMATCH } from "../schemes/failures.ts";
import { signature } from "../schemes/signature.ts";
import type { Preset, Scheme } from "../types.ts";
import { eachEvent, withEachItem } from "./lists.ts";
import { compact } from "./shared.ts";

const [LIST, ITEM] = ["notificationItems", "NotificationRequestItem"];

const REFERENCES = ["pspReference", "originalReference", "merchantAccountCode", "merchantReference"];
const SIGNED = [...REFERENCES, "amount.value", "amount.currency", "eventCode", "success"];

const algorithm = hmacWithKeyIn("hex");

/** Platform and management webhooks. */
const inHeader = signature({ header: "HmacSignature", algorithm, encoding: "base64" });

/**
 * Standard webhooks sign eight fields of each item. A signature is not bound to its first body, as Mailgun's is, because
 * Adyen repeats an event with other values in the unsigned fields, and wants the latest to be used.
 */
const inEachItem: Scheme = {
  name: LIST,
  keyProblem: algorithm.keyProblem,

  check({ view }, secret) {
    const list = view.listAt(LIST);
    if (!list || !textAt(list.get("0"), "additionalData.hmacSignature")) {
      return { stage: "absent", reason: "The signature is missing, from both the items and the header HmacSignature." };
    }
    const isSigned = (item: JsonValue): boolean =>
      isUnambiguous(item) && sameSecret(textAt(item, "additionalData.hmacSignature"), digest(item, secret));
    if (!list.items().every(isSigned)) return MISMATCH;
    return hasLookalike(view.json, [LIST]) || list.items().some(hidesSignedField) ? LOOKALIKE : {};
  },

  sign(request, secret, now) {
    const body = withEachItem(request.body, LIST, (item) => {
      const fields = item.get(ITEM) ?? item;
      const others = fields.get("additionalData")?.bytes ?? Buffer.from("{}");
      const data = withField(others, "hmacSignature", JSON.stringify(digest(item, secret)));
      return withField(item.bytes, ITEM, String(withField(fields.bytes, "additionalData", String(data))));
    });
    return body ? { ...request, body } : inHeader.sign(request, secret, now);
  },
};

function textAt(item: JsonValue | undefined, path: string): string {
  const value = path.split(".").reduce((parent, name) => parent?.get(name), item?.get(ITEM));
  return !value || value.kind === "null" ? "" : value.text;
}

function digest(item: JsonValue, secret: string): string {
  return algorithm.sign(secret, [SIGNED.map((path) => textAt(item, path)).join(":")]).toString("base64");
}

/** The colons between the fields are not escaped. If two fields could hold one, text could be moved between them. */
function isUnambiguous(item: JsonValue): boolean {
  return SIGNED.every((path) => path === "merchantReference" || !textAt(item, path).includes(":"));
}

function hidesSignedField(item: JsonValue): boolean {
  const fields = item.get(ITEM);
  return (
    hasLookalike(item, [ITEM]) ||
    hasLookalike(fields, [...REFERENCES, "amount", "eventCode", "success"]) ||
    hasLookalike(fields?.get("amount"), ["value", "currency"])
  );
}

export const preset = (): Preset => ({
  name: "Adyen",
  secret: ["HMAC key", "In the Customer Area, under Developers, Webhooks, in the webhook's Security. Choose JSON."],
  mistake: [/^AQE/, "an API key"],
  schemes: [inEachItem, inHeader],
  type: eachEvent(LIST, read.firstOf(read.field(`${ITEM}.eventCode`), read.field("type"))),
  batchPath: LIST,
  reply: () => echo("[accepted]"),
  notes: [
    "Standard webhooks sign only each item's references, merchant account, amount, eventCode and success. The " +
      "other fields are unsigned, and may differ when Adyen repeats an event.",
    "Only JSON is read. A body that repeats a signed field, in any letter case, is refused.",
  ],
  sample: [
    "AUTHORISATION",
    ({ type, id, now }) => {
      const references = { pspReference: compact(id), merchantAccountCode: "Shop", merchantReference: "order-1001" };
      const outcome = { eventCode: type, eventDate: isoTime(now), success: "true" };
      const item = { ...references, amount: { value: 4200, currency: "EUR" }, ...outcome };
      return { body: { live: "false", [LIST]: [{ [ITEM]: item }] } };
    },
  ],
});
