import { parseExactly } from "../../../functions/core/events/rules/language.ts";
import { type CallOptions, HookrailError } from "../../../lib/client/index.ts";
import { Transport } from "../../../lib/client/transport.ts";
import { ApiError, hasStatus, isTransient } from "./errors.ts";
import type { BodyOf, QueryOf, ReplyOf, ResultOf, Route, WriteMethod } from "./routes.ts";
import { startWrite } from "./writes.ts";

export type Query = Record<string, string | undefined>;

export interface Scope {
  organisationId?: string;
  projectId?: string;
  /** The role in the project. It is never sent. It is part of each cache key, so a viewer is never shown an editor's reads. */
  role?: string;
  /** What every route starts with, such as one tenant's path. */
  base?: string;
  /** The portal's. A call that has one sends no cookie, so it can never act with an operator's session. */
  token?: string;
}

export interface Page<Item> {
  items: Item[];
  next?: string;
  /** How far back a search has got, if it has further to go. */
  searchedTo?: string;
}

export interface Paged {
  next_cursor: string | null;
  searched_to?: string | null;
}

export function pageOf<Item, Name extends string>(reply: Record<Name, Item[]> & Paged, name: Name): Page<Item> {
  return { items: reply[name] ?? [], next: reply.next_cursor ?? undefined, searchedTo: reply.searched_to ?? undefined };
}

/** A record as it was at one moment. A write that names its `etag` is refused if the record has changed since. */
export interface Version<Item> {
  route: string;
  /** The key under which replies hold the record. */
  name: string;
  record: Item;
  etag?: string;
}

interface Answer {
  bytes: Uint8Array;
  etag?: string;
}

/** Longer than the API may take on AWS. A form cannot be left during a write, so the wait must end. */
const WRITE_TIMEOUT_MS = 40_000;

const UNREACHABLE = "cannot be reached. Check your connection and try again.";
const UNCONFIRMED = "did not confirm this, so it may or may not be done. Try again: it is never done twice.";
const CONFLICT = "Someone changed this while you were editing, so nothing was saved";
const OWN_CONFLICT = "This has changed since you opened it, perhaps by your own save that was not confirmed";

/** Blank values are left out, because the API refuses them. */
export function queryString(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]?.trim()));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** Every call names its organisation and project, so that a switch in one tab never redirects another's writes. */
export class Api {
  readonly scope: Scope;
  /** The gateway's name in error messages. The portal's users have never heard of Hookrail. */
  readonly #server: string;

  constructor(scope: Scope = {}) {
    this.scope = scope;
    this.#server = scope.token ? "The server" : "Hookrail";
  }

  get<R extends Route>(route: R, query?: NoInfer<QueryOf<R>>, signal?: AbortSignal): Promise<ReplyOf<"GET", R>> {
    return this.read(route, query, signal);
  }

  /** Like `get`, but the route and the reply are not type-checked. For code that handles many routes alike. */
  async read<Reply>(route: string, query: Query = {}, signal?: AbortSignal): Promise<Reply> {
    return parsed(await this.#fetch("GET", route + queryString(query), { signal }));
  }

  /** A POST that changes nothing, such as a dry run, and so needs no idempotency key. `body` is JSON text. */
  async ask<R extends Route<"POST">>(route: R, body: string, signal?: AbortSignal): Promise<ReplyOf<"POST", R>> {
    return parsed(await this.#fetch("POST", route, { body, signal }));
  }

  async download(route: Route, signal?: AbortSignal): Promise<Uint8Array> {
    return (await this.#fetch("GET", route, { signal })).bytes;
  }

  async version<Item>(route: string, name: string, signal?: AbortSignal): Promise<Version<Item>> {
    return versionOf(route, name, await this.#fetch("GET", route, { signal }));
  }

  async page<Item>(route: string, name: string, query: Query, signal?: AbortSignal): Promise<Page<Item>> {
    return pageOf(await this.read<Record<string, Item[]> & Paged>(route, query, signal), name);
  }

  /** Every item of a list. `name` is the key under which its pages hold them. */
  async all<Item>(route: string, name: string, query: Query = {}, signal?: AbortSignal): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.page<Item>(route, name, { ...query, cursor }, signal);
      items.push(...page.items);
      cursor = page.next;
    } while (cursor !== undefined);
    return items;
  }

  /** A body that is text is sent as it is. */
  async send<M extends WriteMethod, R extends Route<M>>(
    method: M,
    route: R,
    body?: NoInfer<BodyOf<M, R>> | string,
  ): Promise<ResultOf<M, R>> {
    return parsed(await this.#write(method, route, body as object | string | undefined));
  }

  async save<Item>(
    method: WriteMethod,
    { route, name, etag }: Version<unknown>,
    body: object | string,
  ): Promise<Version<Item>> {
    return versionOf(route, name, await this.#write(method, route, body, etag));
  }

  /** Refused if the record has changed since `version` was read. */
  async remove({ route, etag }: Version<unknown>): Promise<void> {
    await this.#write("DELETE", route, undefined, etag);
  }

  async #write(method: WriteMethod, route: string, given?: object | string, etag?: string): Promise<Answer> {
    const body = typeof given === "object" ? JSON.stringify(given) : given;
    const write = startWrite(route, [this.scope, method, body]);
    const idempotencyKey = method === "POST" ? write.key : undefined;
    try {
      const answer = await this.#fetch(method, route, { body, idempotencyKey, ifMatch: etag });
      write.end(true);
      return answer;
    } catch (error) {
      write.end(!isTransient(error));
      if (method === "DELETE" && write.isRepeat && hasStatus(error, 404)) return { bytes: new Uint8Array() };
      if (hasStatus(error, 412)) throw new ApiError(412, { message: write.isRepeat ? OWN_CONFLICT : CONFLICT });
      throw isTransient(error) && !hasStatus(error, 429)
        ? new ApiError(0, { message: `${this.#server} ${UNCONFIRMED}` })
        : error;
    }
  }

  async #fetch(method: string, route: string, request: CallOptions & { body?: string }): Promise<Answer> {
    const { organisationId, projectId, base = "", token } = this.scope;
    const transport = new Transport({
      url: location.origin,
      apiKey: token,
      organisation: organisationId,
      project: projectId || undefined,
      timeout: method === "GET" ? undefined : WRITE_TIMEOUT_MS,
      // The query library repeats reads, and only a person repeats a write.
      retries: 0,
    });
    try {
      const { bytes, headers } = await transport.send(method, base + route, request);
      return { bytes, etag: headers.get("etag") ?? undefined };
    } catch (error) {
      if (!(error instanceof HookrailError)) throw error;
      const { status, code } = error;
      if (code === "unreachable") throw new ApiError(0, { message: `${this.#server} ${UNREACHABLE}` });
      // A throttle or a proxy answers in its own words, or in none.
      const isExplained = code !== "unexpected_reply" && !(token && status >= 500);
      throw new ApiError(status, isExplained ? error : { message: `${this.#server} answered ${status}.` });
    }
  }
}

function parsed<Reply>({ bytes }: Answer): Reply {
  return bytes.length === 0 ? (undefined as Reply) : parseExactly(new TextDecoder().decode(bytes));
}

function versionOf<Item>(route: string, name: string, answer: Answer): Version<Item> {
  return { route, name, record: parsed<Record<string, Item>>(answer)[name] as Item, etag: answer.etag };
}

/** For the calls that belong to no organisation, such as signing in. */
export const unscoped = new Api();
