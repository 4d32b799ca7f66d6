/** Ways of reading an event's type from a verified request. */
import { BodyView, type Json } from "../domain/body-view.ts";
import { headerValue } from "../domain/headers.ts";
import { formOf } from "./schemes/body-fields.ts";
import type { Inbound } from "./types.ts";

type Reader = (request: Inbound) => string | undefined;

const MAX_TYPE_LENGTH = 200;

const DISCORD_INTERACTIONS = new Map<string | undefined, string>([
  ["2", "APPLICATION_COMMAND"],
  ["3", "MESSAGE_COMPONENT"],
  ["4", "APPLICATION_COMMAND_AUTOCOMPLETE"],
  ["5", "MODAL_SUBMIT"],
]);

/** Makes it a type that a connection can name: one short word, with no wildcard and nothing invisible. */
export function cleanType(text: string | undefined): string | undefined {
  const word = text?.trim().slice(0, MAX_TYPE_LENGTH);
  return word?.replace(/[\s*]+/g, "_").replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, "") || undefined;
}

export function header(name: string): Reader {
  return ({ headers }) => headerValue(headers, name);
}

export function field(path: string): Reader {
  return ({ view }) => text(view.at(path));
}

export function formField(name: string): Reader {
  return (request) => formOf(request).get(name) ?? undefined;
}

/** A field of the JSON that GitHub and Slack can send as a form's `payload`. */
export function payloadField(path: string): Reader {
  return (request) => text(new BodyView(Buffer.from(formField("payload")(request) ?? "")).at(path));
}

export function firstOf(...readers: Reader[]): Reader {
  return (request) => readers.reduce<string | undefined>((found, read) => found || read(request), undefined);
}

/** `subject.action`, or the subject alone. */
export function dotted(subject: Reader, action: Reader): Reader {
  return (request) => {
    const [first, second] = [subject(request), action(request)];
    return first && second ? `${first}.${second}` : first;
  };
}

/** For a body that is a list of events. */
export function eachItem(name: string): Reader {
  return ({ view }) => shared(pluck(view.json, name));
}

export const metaField: Reader = ({ view }) => shared(pluck(pluck(view.at("entry"), "changes").flat(), "field"));

export const discordInteraction: Reader = ({ view }) => DISCORD_INTERACTIONS.get(view.textAt("type"));

export const slackCommand: Reader = (request) => (formOf(request).has("command") ? "slash_command" : undefined);

export const telegramUpdate: Reader = ({ view }) =>
  view.isObject ? Object.keys(view.json ?? {}).find((name) => name !== "update_id") : undefined;

/** A revocation names the subscription's type too, and must not pass for one of its events. */
export const twitchRevocation: Reader = ({ headers }) =>
  headers["twitch-eventsub-message-type"] === "revocation" ? "revocation" : undefined;

export const twilioEvent: Reader = (request) => {
  const form = request.method === "GET" ? new URLSearchParams(request.query) : formOf(request);
  const [message, call] = [form.get("MessageStatus") ?? form.get("SmsStatus"), form.get("CallStatus")];
  return form.get("EventType") || (message && `message.${message}`) || (call && `call.${call}`) || undefined;
};

function text(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function pluck(list: Json | undefined, name: string): Json[] {
  return Array.isArray(list) ? list.map((item) => (item as Record<string, Json> | null)?.[name] ?? null) : [];
}

/** Naming a mixed batch after its first item would hide the rest from a connection that filters by type. */
function shared(types: Json[]): string | undefined {
  return new Set(types).size > 1 ? "batch" : text(types[0]);
}
