/** Written from WhatsApp/WhatsApp-Nodejs-SDK. */

import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { type Answer, echo } from "../replies.ts";
import { signature } from "../schemes/signature.ts";
import type { Failure, Inbound, Preset } from "../types.ts";

const metaObject: read.Reader = ({ view, batch = view }) => batch.at("object")?.string;

const metaChanges: read.ListReader = (request) =>
  read
    .itemsOf(request.view.at("entry") ?? request.view.json)
    .flatMap((entry) => entry.get("changes")?.items() ?? [entry])
    .map((change) => read.dotted(metaObject, () => change.get("field")?.string)(request));

function metaSubscription({ method, query }: Inbound, handshakeToken: string | undefined): Answer | Failure {
  const parameters = new URLSearchParams(query);
  if (method !== "GET" || parameters.get("hub.mode") !== "subscribe") return undefined;
  if (handshakeToken === undefined) {
    return { stage: "absent", reason: "The source has no handshake token yet, to compare with hub.verify_token." };
  }
  return sameSecret(parameters.get("hub.verify_token")?.trim() ?? "", handshakeToken.trim())
    ? echo(parameters.get("hub.challenge"))
    : { stage: "mismatch", reason: "The hub.verify_token does not match the source's handshake token." };
}

export const preset = (): Preset => ({
  name: "Meta (Facebook, Instagram, WhatsApp)",
  secret: ["App secret", "Under App settings, Basic."],
  schemes: [signature({ header: "X-Hub-Signature-256", prefix: "sha256=" })],
  type: metaChanges,
  mixedType: read.dotted(metaObject, () => "batch"),
  probe: metaSubscription,
  handshakeTokenIn: /(?<=(?:^|&)hub[._]verify_token=)[^&]*/g,
  aliases: ["whatsapp", "facebook", "instagram"],
  batchPath: "entry",
  notes: ["Split its batches at entry. A deeper path, such as entry.0.changes, would leave out the other entries."],
  sample: [
    "whatsapp_business_account.messages",
    ({ subject, action }) => ({
      body: { object: subject, entry: [{ id: "1", changes: [{ field: action, value: {} }] }] },
    }),
  ],
});
