/**
 * Written from the `twilio` package.
 * Not confirmed by the provider: where the type is; that the dedupe key is the same on a retry.
 */
import type * as read from "../event-types.ts";
import type { Answer } from "../replies.ts";
import { postedField } from "../schemes/body-fields.ts";
import { twilioScheme } from "../schemes/twilio.ts";
import type { Preset } from "../types.ts";
import { NOTES } from "./shared.ts";

const twilioEvent: read.Reader = (request) => {
  const query = request.method === "GET" ? new URLSearchParams(request.query) : undefined;
  const get = (name: string): string | null | undefined => (query ? query.get(name) : postedField(request, name));
  const [message, call] = [get("MessageStatus") ?? get("SmsStatus"), get("CallStatus")];
  return get("EventType") || (message && `message.${message}`) || (call && `call.${call}`) || undefined;
};

/** Twilio reads the reply as instructions, and logs an error for any that is not TwiML. */
function emptyTwiml(): Answer {
  const body = '<?xml version="1.0" encoding="UTF-8"?><Response></Response>';
  return { status: 200, headers: { "content-type": "text/xml" }, body };
}

export const preset = (): Preset => ({
  name: "Twilio",
  secret: ["Auth token", "Under Account Info in the console, or the shared key if you sign with one."],
  schemes: [twilioScheme],
  mistake: [/^AC[0-9a-f]{32}$/, "the account SID"],
  type: twilioEvent,
  dedupeKey: "I-Twilio-Idempotency-Token",
  reply: emptyTwiml,
  notes: [
    "The reply is empty TwiML, so a message gets no answer and a call that waits for instructions ends.",
    NOTES.signsUrl,
  ],
  sample: [
    "message.received",
    ({ type, subject, action, id }) => {
      const name = { message: "MessageStatus", call: "CallStatus" }[subject];
      const status: Record<string, string> = name && action ? { [name]: action } : { EventType: type };
      return {
        headers: { "i-twilio-idempotency-token": id },
        body: new URLSearchParams({ ...status, From: "+15005550006", To: "+15005550001", Body: "Hello" }),
      };
    },
  ],
});
