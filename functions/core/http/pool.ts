import { BoundedMap } from "../platform/bounded-map.ts";
import { SECOND } from "../platform/clock.ts";
import { exchange, type OutboundRequest, type Reply } from "./exchange.ts";
import { Wire, type WireOptions } from "./wire.ts";

/** Just under the five seconds after which Node and Apache close an idle connection. */
const MAX_IDLE = 4 * SECOND;

const MAX_TLS_SESSIONS = 100;

/** Where to connect, and how. */
export interface Endpoint {
  url: URL;
  /**
   * Connections and TLS sessions are shared only between equal keys. A kept connection is not checked again, so the
   * key must cover the origin and everything in `options` that decides whether one may be opened.
   */
  key: string;
  options: WireOptions;
}

interface Idle {
  wire: Wire;
  since: number;
  timer: NodeJS.Timeout;
}

/** Keeps connections open between requests. */
export class Pool {
  /** By key, the most recently used last. */
  readonly #idle = new Map<string, Idle[]>();
  readonly #sessions = new BoundedMap<string, Buffer>(MAX_TLS_SESSIONS);

  async request(endpoint: Endpoint, request: OutboundRequest): Promise<Reply> {
    request.deadline.throwIfAborted();
    const kept = this.#take(endpoint.key);
    if (kept) {
      try {
        return await this.#use(endpoint, kept, request);
      } catch (error) {
        // A server may close an idle connection just as we use it. That says nothing about its health.
        if (request.deadline.aborted) throw error;
      }
    }
    return this.#use(endpoint, this.#connect(endpoint), request);
  }

  async #use({ key }: Endpoint, wire: Wire, request: OutboundRequest): Promise<Reply> {
    const reply = await exchange(wire, request);
    if (wire.isIdle) this.#keep(key, wire);
    else wire.close();
    return reply;
  }

  #connect({ url, key, options }: Endpoint): Wire {
    const wire = new Wire(url, { ...options, session: this.#sessions.get(key) });
    wire.socket.on("error", () => this.#sessions.delete(key));
    wire.socket.on("session", (session: Buffer) => this.#sessions.set(key, session));
    return wire;
  }

  #keep(key: string, wire: Wire): void {
    const timer = setTimeout(() => {
      wire.close();
      const rest = this.#idle.get(key)?.filter((each) => each.wire !== wire) ?? [];
      if (rest.length > 0) this.#idle.set(key, rest);
      else this.#idle.delete(key);
    }, MAX_IDLE).unref();
    // Whatever arrives now belongs to no request.
    wire.socket.unref().once("data", wire.close);
    const idle = this.#idle.get(key) ?? [];
    idle.push({ wire, since: Date.now(), timer });
    this.#idle.set(key, idle);
  }

  #take(key: string): Wire | undefined {
    const idle = this.#idle.get(key) ?? [];
    for (let last = idle.pop(); last; last = idle.pop()) {
      const { wire, since, timer } = last;
      clearTimeout(timer);
      if (idle.length === 0) this.#idle.delete(key);
      // Timers stand still in a frozen Lambda, while a NAT gateway may forget the connection without telling us.
      if (wire.isIdle && Date.now() - since < MAX_IDLE) {
        wire.socket.ref().off("data", wire.close);
        return wire;
      }
      wire.close();
    }
    return undefined;
  }
}
