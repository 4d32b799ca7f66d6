/** Written from Microsoft's "Receive change notifications through webhooks". */
import { sameSecret } from "../../platform/vault.ts";
import * as read from "../event-types.ts";
import { echo } from "../replies.ts";
import { withField } from "../schemes/body-fields.ts";
import type { Failure, Pass, Preset, Scheme } from "../types.ts";
import { eachEvent, withEachItem } from "./lists.ts";
import { compact } from "./shared.ts";

/** Graph signs nothing. Each notification repeats the text that its subscription was created with. */
const clientState: Scheme = {
  name: "clientState",

  check({ view }, secret): Pass | Failure {
    const list = view.listAt("value");
    if (list?.get("0")?.get("clientState")?.string === undefined) {
      return { stage: "absent", reason: "The clientState is missing. Give one when you create the subscription." };
    }
    return list.items().every((item) => sameSecret(item.get("clientState")?.string ?? "", secret))
      ? {}
      : { stage: "mismatch", reason: "The clientState of a notification does not match the secret." };
  },

  sign(request, secret) {
    const body = withEachItem(request.body, "value", ({ bytes }) =>
      withField(bytes, "clientState", JSON.stringify(secret)),
    );
    if (!body) throw new Error("The body must have a list in value, because Graph adds clientState to each item.");
    return { ...request, body };
  },
};

export const preset = (): Preset => ({
  name: "Microsoft Graph",
  aliases: ["graph", "outlook", "microsoft 365"],
  secret: ["Client state", "Choose one, and give it as clientState when you create each subscription."],
  schemes: [clientState],
  credentialsInBody: /"clientState"\s*:\s*"((?:[^"\\]|\\.){1,255})"/g,
  type: eachEvent("value", read.firstOf(read.field("lifecycleEvent"), read.field("changeType"))),
  batchPath: "value",
  probe: ({ query }) => echo(new URLSearchParams(query).get("validationToken")),
  notes: [
    "Graph signs nothing, and puts the client state in each body, where editors and destinations can read it. " +
      "Viewers see it masked. validationTokens are not checked.",
    "A batch that mixes two client states is refused, so use a new source for a new value.",
  ],
  sample: [
    "created",
    ({ type, id }) => ({
      body: { value: [{ subscriptionId: id, changeType: type, resource: `me/messages/${compact(id)}` }] },
    }),
  ],
});
