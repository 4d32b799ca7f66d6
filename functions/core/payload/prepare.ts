/** The one pipeline between a stored event and a request: refetch, and then a transform or a chat format. */

import type { Connection, Route } from "../config/connection.ts";
import type { Event } from "../events/event.ts";
import { refetches } from "../events/refetched.ts";
import type { Failure } from "../http/failure.ts";
import { viewOf } from "../message/body-view.ts";
import { inUtf8 } from "../message/charset.ts";
import { forwardable } from "../message/headers.ts";
import { type Message, omitted } from "../message/message.ts";
import { maskSecrets, maskTokens } from "../message/token-mask.ts";
import { runningTime } from "../platform/running-time.ts";
import type { Project } from "../project.ts";
import { chatMessage } from "./chat.ts";
import { envOf } from "./env-mask.ts";
import { refetched } from "./refetch.ts";
import { staleSignatures } from "./stale-signatures.ts";
import { summarise } from "./summary.ts";
import { CANCELLED, namesSet, type Transformed, type TransformOptions, transformed } from "./transform.ts";

/** What an attempt will send, before it is addressed and signed. */
export interface Payload extends Transformed {
  method: string;
  /** How much of the attempt's deadline the refetch took. */
  refetchMs?: number;
}

/** What decides a payload. A preview has this much before there is a connection. */
export interface Shaping extends Omit<Route, "connection"> {
  connection: Pick<Connection, "transformation" | "transformationEnv" | "refetch">;
}

interface Options extends TransformOptions {
  /** The credentials that the event's body is known to hold. A chat message masks them. */
  secrets?: string[];
}

/** Shapes an event for one connection, in the same way for every kind of attempt. `deadline` bounds the refetch. */
export async function preparePayload(
  project: Project,
  route: Shaping,
  event: Event,
  body: Buffer,
  deadline: AbortSignal,
  options: Options = {},
): Promise<Payload | Failure | typeof CANCELLED> {
  const { connection, source, destination } = route;
  const refetch = refetches(connection, event) && connection.refetch;
  const received = { headers: event.headers, body };
  const startedAt = runningTime();
  const message = refetch
    ? await refetched(project.runtime, project.open("refetch", refetch), event, viewOf(source, received), deadline)
    : received;
  if ("code" in message) return message;
  const refetchMs = runningTime() - startedAt;

  const isRead = connection.transformation !== undefined || destination.format !== "raw";
  const output = await shaped(project, route, event, refetch && isRead ? inUtf8(message) : message, options);
  if (output === CANCELLED || "code" in output) return output;
  const { headers, transformedHeaders } = output;
  const set = namesSet(transformedHeaders, event.headers);
  const isAsSigned = output.body.equals(body) && event.batchId === undefined;
  const stale = isAsSigned ? [] : staleSignatures(event.headers, source.hmac, set);
  return {
    method: destination.format === "raw" ? event.method : "POST",
    headers: omitted(headers, stale),
    transformedHeaders: transformedHeaders && omitted(transformedHeaders, stale),
    body: output.body,
    refetchMs,
  };
}

async function shaped(
  project: Project,
  { connection, source, destination }: Shaping,
  event: Event,
  message: Message,
  { secrets = [], ...options }: Options,
): Promise<Transformed | Failure | typeof CANCELLED> {
  if (connection.transformation) {
    const { method, path, query, type } = event;
    const input = { ...message, method, path, query, type, env: envOf(project, connection) };
    return transformed(project.open("transform", connection.transformation), input, options);
  }
  if (destination.format === "raw") return { headers: forwardable(message.headers), body: message.body };
  const link = `${project.runtime.settings.appUrl}/events/${event.id}?project=${project.id}`;
  const { url } = project.open("destination", destination.secrets);
  const mask = (text: string): string => maskSecrets(secrets, maskTokens(project.id, text));
  const summary = summarise(source.name, { ...event, headers: message.headers }, message.body, mask);
  return chatMessage(destination.format, summary, link, url);
}
