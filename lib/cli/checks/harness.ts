/** What the checks work with: the gateway, and temporary sources and destinations on it. */
import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../../functions/core/platform/clock.ts";
import type { Attempt, ConnectionCreate, EventDetail, Source, SourceCreate } from "../../client/index.ts";
import { type Api, exchange, type Reply } from "../api.ts";
import { CommandError } from "../errors.ts";

export type ConnectionSettings = Omit<ConnectionCreate, "source_id" | "destination_id">;

export interface HarnessOptions {
  slow?: boolean;
  stack?: string;
  region?: string;
}

export interface Webhook {
  body: Buffer | string;
  headers?: Record<string, string>;
  /** A path and a query, after the ingest URL. */
  rest?: string;
}

export class Harness {
  readonly api: Api;
  readonly options: HarnessOptions;
  /** Everything made here has this name, so that it is found even if the reply to its creation was lost. */
  readonly name = `hookrail doctor ${randomBytes(4).toString("hex")}`;
  readonly #stopping: AbortSignal;
  #inbox: Source | undefined;
  #hasMade = false;

  constructor(api: Api, options: HarnessOptions, stopping: AbortSignal) {
    this.api = api;
    this.options = options;
    this.#stopping = stopping;
  }

  /** A request without the API key. */
  visit(path: string, headers?: Record<string, string>): Promise<Reply> {
    return exchange(this.api.url + path, { headers, signal: this.#stopping });
  }

  /** A source with no connections, which all checks share. */
  async inbox(): Promise<Source> {
    this.#inbox ??= await this.source();
    return this.#inbox;
  }

  /** A new source that delivers to the inbox's ingest URL: the one address that the gateway is sure to reach. */
  async relay(connection: ConnectionSettings = {}): Promise<Source> {
    const [{ url }, source] = [await this.inbox(), await this.source()];
    const body = { name: this.name, url: url ?? undefined, timeout_seconds: 30 };
    const { destination } = await this.api.call("POST /destinations", { body });
    await this.api.call("POST /connections", {
      body: { source_id: source.id, destination_id: destination.id, ...connection },
    });
    return source;
  }

  /** `id` is null unless the webhook was stored. */
  async post({ url }: Source, { body, headers, rest = "" }: Webhook): Promise<Reply & { id: string | null }> {
    const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
    const reply = await exchange(url + rest, { ...init, signal: this.#stopping });
    return { ...reply, id: reply.headers.get("x-hookrail-event-id") };
  }

  /** Gives the event's id. */
  async send(source: Source, webhook: Webhook): Promise<string> {
    const { id, status } = await this.post(source, webhook);
    if (id) return id;
    throw new CommandError("failed", `Ingest answered HTTP ${status}, and named no stored event.`);
  }

  async event(id: string): Promise<EventDetail> {
    return (await this.api.call("GET /events/{id}", { path: { id } })).event;
  }

  async holds(eventId: string, body: Buffer | string): Promise<boolean> {
    return (await this.api.probe(`/events/${eventId}/body`)).bytes.equals(Buffer.from(body));
  }

  /** Waits until there are `count` attempts or the time is up, and gives those that there are. */
  async attempts(
    eventId: string,
    count: number,
    within: number,
    meanwhile?: () => Promise<unknown>,
  ): Promise<Attempt[]> {
    const deadline = Date.now() + within;
    for (;;) {
      const { attempts } = await this.api.call("GET /events/{id}/attempts", { path: { id: eventId } });
      if (attempts.length >= count || Date.now() > deadline) return attempts;
      await Promise.all([meanwhile?.(), setTimeout(SECOND / 2, undefined, { signal: this.#stopping })]);
    }
  }

  /** Removes all that was made. Connections go with their ends. */
  async clear(): Promise<void> {
    if (!this.#hasMade) return;
    for (const list of ["sources", "destinations"] as const) {
      for (const { id } of await Array.fromAsync(this.api.list(`/${list}`, { query: { name: this.name } }))) {
        await this.api.call(`DELETE /${list}/{id}`, { path: { id } });
      }
    }
  }

  /** A new source with no connections. */
  async source(fields: Partial<SourceCreate> = {}): Promise<Source> {
    this.#hasMade = true;
    return (await this.api.call("POST /sources", { body: { name: this.name, ...fields } })).source;
  }
}
