/**
 * How a Lambda function's calls reach AWS. The SDK keeps connections open between calls, but Lambda and NAT gateways
 * drop idle ones without a word, and each retry would take the next dead connection from the pool. So a connection
 * that has been idle for long is never used again, and one failure closes all that are idle.
 */
import { Agent, type IncomingMessage } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import type { Socket } from "node:net";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { SECOND } from "./clock.ts";

type Handle = NodeHttpHandler["handle"];

/** Far below a NAT gateway's 350 seconds, and long enough for modest traffic to save its TLS handshakes. */
const MAX_IDLE = 30 * SECOND;

/** A call that uploads a body gets this much longer. */
const UPLOAD_MS_PER_BYTE = SECOND / (1024 * 1024);

/** The SDK's own settings. */
const POOL = { keepAlive: true, maxSockets: 50 };

export class AwsHttpHandler extends NodeHttpHandler {
  readonly #timeout: number;
  readonly #agents: Agent[];
  readonly #idleSince = new WeakMap<Socket, number>();

  /** `timeout` is for one try of a call. */
  constructor(timeout: number) {
    const agents = { httpAgent: new Agent(POOL), httpsAgent: new HttpsAgent(POOL) };
    super({ ...agents, throwOnRequestTimeout: true });
    this.#timeout = timeout;
    this.#agents = Object.values(agents);
    for (const agent of this.#agents) agent.on("free", (socket: Socket) => this.#idleSince.set(socket, Date.now()));
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    // Checked here and by the wall clock, because a frozen function runs no timers.
    this.#closeIdleSince(Date.now() - MAX_IDLE);
    const upload = Math.round(Number(request.headers["content-length"] ?? 0) * UPLOAD_MS_PER_BYTE);
    try {
      const result = await super.handle(request, { requestTimeout: this.#timeout + upload, ...options });
      failOnStall(result.response.body, this.#timeout);
      return result;
    } catch (error) {
      this.#closeIdleSince(Number.POSITIVE_INFINITY);
      throw error;
    }
  }

  /** Closes the connections that have been idle since `time` or earlier. */
  #closeIdleSince(time: number): void {
    const idle = this.#agents.flatMap(({ freeSockets }) => Object.values(freeSockets).flatMap((each) => each ?? []));
    for (const socket of idle) if ((this.#idleSince.get(socket) ?? 0) <= time) socket.destroy();
  }
}

/** The SDK's timeout ends with a reply's headers. The error's name is one that the SDK retries. */
function failOnStall(reply: IncomingMessage, ms: number): void {
  reply.setTimeout(ms, () =>
    reply.destroy(Object.assign(new Error(`AWS's reply stalled for ${ms} ms`), { name: "TimeoutError" })),
  );
}
