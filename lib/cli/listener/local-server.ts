/** Requests to the developer's own server. */
import { once } from "node:events";
import { request as plainRequest } from "node:http";
import { request as tlsRequest } from "node:https";
import { connect } from "node:net";
import { isHeaderName, isHeaderValue } from "../../../functions/core/domain/headers.ts";
import { CommandError, networkReason } from "../errors.ts";
import { portOf } from "../urls.ts";

export interface LocalRequest {
  method: string;
  headers: Record<string, string>;
  body: Buffer;
}

export type LocalOutcome =
  | { kind: "answered"; status: number; location?: string; body: Buffer }
  | { kind: "timeout" }
  /** `down`: no connection was made. `dropped`: one was, and it ended without a reply. */
  | { kind: "down" | "dropped"; reason: string };

/** As much as an attempt keeps. */
const MAX_REPLY_BYTES = 100_000;

/** How long a connection must stay open to show that a server is behind the port. */
const SETTLING = 300;

/** Rejects if TLS fails, since every other event would fail in the same way. */
export function sendLocally(url: URL, request: LocalRequest, deadline: AbortSignal): Promise<LocalOutcome> {
  const isTls = url.protocol === "https:";
  // Text beyond Latin-1 travels as UTF-8, as it does to any other destination.
  const headers = Object.entries(request.headers)
    .map(([name, text]) => [name, isHeaderValue(text) ? text : Buffer.from(text).toString("latin1")] as const)
    .filter(([name, value]) => isHeaderName(name) && isHeaderValue(value));
  const length = request.body.length > 0 ? { "content-length": request.body.length } : {};

  return new Promise((resolve, reject) => {
    let stage: "connecting" | "handshake" | "open" | "answering" = "connecting";
    // Each request has a connection of its own, so none meets a socket that a restart has closed.
    const outgoing = (isTls ? tlsRequest : plainRequest)(url, {
      method: request.method,
      headers: { ...Object.fromEntries(headers), ...length },
      agent: false,
      signal: deadline,
    });
    outgoing.on("socket", (socket) => {
      socket.once("connect", () => {
        stage = isTls ? "handshake" : "open";
      });
      socket.once("secureConnect", () => {
        stage = "open";
      });
    });
    outgoing.on("response", (response) => {
      stage = "answering";
      const { statusCode: status = 0, headers } = response;
      void startOf(response).then((body) => resolve({ kind: "answered", status, location: headers.location, body }));
    });
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      const reason = error.code ?? networkReason(error);
      if (stage === "answering") return;
      if (stage === "connecting") resolve({ kind: "down", reason });
      else if (deadline.aborted) resolve({ kind: "timeout" });
      else if (stage === "open" || reason === "ECONNRESET") resolve({ kind: "dropped", reason });
      else reject(tlsFailure(url, reason));
    });
    outgoing.end(request.body);
  });
}

/** Sends nothing. A container's port accepts connections while the server in it is down, but closes them at once. */
export async function isUp(url: URL): Promise<boolean> {
  const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port: portOf(url) }).resume();
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(3000) });
    await once(socket, "close", { signal: AbortSignal.timeout(SETTLING) });
    return false;
  } catch (error) {
    return (error as Error).name === "AbortError" && socket.readyState === "open";
  } finally {
    socket.destroy();
  }
}

async function startOf(response: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= MAX_REPLY_BYTES) break;
    }
  } catch {
    // The status has already decided the outcome.
  }
  return Buffer.concat(chunks, Math.min(size, MAX_REPLY_BYTES));
}

function tlsFailure({ host }: URL, reason: string): CommandError {
  const advice = "Use http://, or name your certificate in NODE_EXTRA_CA_CERTS. The events are kept.";
  return new CommandError("failed", `The TLS handshake with ${host} failed (${reason}). ${advice}`);
}
