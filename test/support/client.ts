import { expect } from "vitest";
import { type Respond, startReceiver } from "./receiver.ts";

export const API_KEY = "hr_key_for_tests_0123456789";

/** Calls a gateway as its users do, over HTTP. `base` is a function because a restart may change the port. */
export function client(base: () => string, defaultHeaders: object = { authorization: `Bearer ${API_KEY}` }) {
  /** Gives the status and the parsed body. A string or a buffer is sent as it is. */
  async function call(method: string, path: string, body?: unknown, headers = {}) {
    const response = await fetch(`${base()}/api/v1${path}`, {
      method,
      headers: { "content-type": "application/json", ...defaultHeaders, ...headers },
      body: body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** Gives the parsed body, and fails the test unless the call succeeds. */
  async function ok(method: string, path: string, body?: unknown, headers = {}) {
    const reply = await call(method, path, body, headers);
    expect(reply.status, `${method} ${path}: ${reply.text.slice(0, 500)}`).toBeLessThan(300);
    return reply.body;
  }

  const api = {
    call,
    get: (path: string) => ok("GET", path),
    post: (path: string, body?: unknown, headers = {}) => ok("POST", path, body, headers),
    patch: (path: string, body: unknown) => ok("PATCH", path, body),
    delete: (path: string) => ok("DELETE", path),

    async download(path: string) {
      const response = await fetch(`${base()}/api/v1${path}`, { headers: { ...defaultHeaders } });
      return { headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
    },

    /** Every item of a list, through all of its pages. */
    async all(path: string, name = path.split(/[/?]/)[1]) {
      const items = [];
      let cursor = "";
      do {
        const page = await api.get(`${path}${path.includes("?") ? "&" : "?"}limit=100&cursor=${cursor}`);
        items.push(...page[name]);
        cursor = page.next_cursor;
      } while (cursor);
      return items;
    },

    source: async (fields = {}) => (await api.post("/sources", { name: "Source", ...fields })).source,

    destination: async (url: string, fields = {}) =>
      (await api.post("/destinations", { name: "Destination", url, ...fields })).destination,

    connect: async (source, destination, fields = {}) =>
      (await api.post("/connections", { source_id: source.id, destination_id: destination.id, ...fields })).connection,

    /** A source, connected to a new receiver. */
    async wire(fields: { source?: object; destination?: object; connection?: object; respond?: Respond } = {}) {
      const receiver = await startReceiver(fields.respond);
      const source = await api.source(fields.source);
      const destination = await api.destination(receiver.url, fields.destination);
      return { receiver, source, destination, connection: await api.connect(source, destination, fields.connection) };
    },

    /** Posts to a source's ingest URL, and gives the status with the event's id. `rest` is a path or a query. */
    async ingest(source, body: unknown = {}, { headers = {}, method = "POST", rest = "" } = {}) {
      const response = await fetch(`${base()}/ingest/${source.token}${rest}`, {
        method,
        headers: { "content-type": "application/json", ...headers },
        body: body === null || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      });
      const text = await response.text();
      const id: string = /^\{"id":"(.*)"\}$/.exec(text)?.[1];
      return { status: response.status, headers: response.headers, text, id };
    },

    /** Like `ingest`, but gives only the id, and fails the test unless the webhook is accepted. */
    async send(source, body: unknown = {}, options = {}) {
      const { status, text, id } = await api.ingest(source, body, options);
      expect(status, text).toBe(200);
      return id;
    },

    event: async (id: string) => (await api.get(`/events/${id}`)).event,
    attempts: async (id: string) => (await api.get(`/events/${id}/attempts`)).attempts,

    /** Waits until the event's delivery, on `connection` or else its first, has these fields. */
    async delivery(id: string, fields: object, connection?: { id: string }) {
      const read = async () =>
        (await api.event(id)).deliveries.find((each) => !connection || each.connection_id === connection.id);
      await expect.poll(read).toMatchObject(fields);
      return read();
    },

    setStatus: (connection, status: string) => api.patch(`/connections/${connection.id}`, { status }),
  };
  return api;
}
