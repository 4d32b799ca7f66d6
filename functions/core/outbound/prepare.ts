import type { Failure } from "../domain/delivery.ts";
import type { Event } from "../domain/event.ts";
import { forwardable, type Headers } from "../domain/headers.ts";
import type { Route } from "../domain/model.ts";
import type { Project } from "../store/project.ts";

/** What an attempt will send, before it is addressed and signed. */
export interface Payload {
  method: string;
  headers: Headers;
  body: Buffer;
  /** What a transform returned as headers. */
  transformedHeaders?: Headers;
}

/** Shapes an event for one connection, in the same way for every kind of attempt. */
export async function preparePayload(
  _project: Project,
  _route: Route,
  event: Event,
  body: Buffer,
  _deadline: AbortSignal,
): Promise<Payload | Failure> {
  return { method: event.method, headers: forwardable(event.headers), body };
}
