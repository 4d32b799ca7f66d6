export type Query = Record<string, string | undefined>;

export interface Scope {
  organisationId?: string;
  projectId?: string;
}

/** A refusal by the API, or a problem that the app found in a field before asking. */
export class ApiError extends Error {
  /** Zero if the API was not reached. */
  readonly status: number;
  /** The problem with each field, by its dot path. */
  readonly fields: Record<string, string>;
  /** What a transform printed before it failed. */
  readonly logs: string[];

  constructor(status: number, details: { message: string; fields?: Record<string, string>; logs?: string[] }) {
    super(details.message);
    this.status = status;
    this.fields = details.fields ?? {};
    this.logs = details.logs ?? [];
  }
}

export function fieldError(field: string, problem: string): ApiError {
  return new ApiError(422, { message: `${field} ${problem}`, fields: { [field]: problem } });
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** Builds a path from ids, which may come from the address bar and must not reach another route. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** Every call names its organisation and project, so that a switch in one tab never redirects another's writes. */
export class Api {
  readonly scope: Scope;

  constructor(scope: Scope = {}) {
    this.scope = scope;
  }

  get<Reply>(route: string, query: Query = {}, signal?: AbortSignal): Promise<Reply> {
    return this.sendText("GET", route + queryString(query), undefined, signal);
  }

  send<Reply = void>(method: "POST" | "PUT" | "PATCH" | "DELETE", route: string, body?: object): Promise<Reply> {
    return this.sendText(method, route, body && JSON.stringify(body));
  }

  async sendText<Reply>(method: string, route: string, body: string | undefined, signal?: AbortSignal): Promise<Reply> {
    const response = await this.#fetch(method, route, body, signal);
    return response.status === 204 ? (undefined as Reply) : response.json();
  }

  async download(route: string, signal?: AbortSignal): Promise<Uint8Array> {
    return (await this.#fetch("GET", route, undefined, signal)).bytes();
  }

  async #fetch(method: string, route: string, body: string | undefined, signal?: AbortSignal): Promise<Response> {
    const headers = new Headers();
    if (body !== undefined) headers.set("content-type", "application/json");
    if (this.scope.organisationId) headers.set("x-hookrail-organisation", this.scope.organisationId);
    if (this.scope.projectId) headers.set("x-hookrail-project", this.scope.projectId);

    const response = await fetch(`/api/v1${route}`, { method, headers, body, signal }).catch(() => {
      throw new ApiError(0, { message: "Hookrail cannot be reached. Check your connection and try again." });
    });
    if (response.ok) return response;
    // A throttle or a proxy answers in its own words, or in none.
    const refusal = await response.json().catch(() => undefined);
    throw new ApiError(response.status, refusal?.error ?? { message: `Hookrail answered ${response.status}.` });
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

  async page<Item>(route: string, name: string, query: Query, signal?: AbortSignal): Promise<Page<Item>> {
    const reply = await this.get<Record<string, Item[]> & { next_cursor: string | null }>(route, query, signal);
    return { items: reply[name] ?? [], next: reply.next_cursor ?? undefined };
  }
}

export interface Page<Item> {
  items: Item[];
  next?: string;
}

/** For the calls that belong to no organisation, such as signing in. */
export const unscoped = new Api();
