import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../lib/local/listen.ts";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
  at: number;
}

/** A status answers with that status. Anything else means that the function has answered, or never will. */
export type Respond = (request: Received, response: ServerResponse) => unknown;

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** A real HTTP server on loopback, stopped when the test ends. Assign `respond` to change how it answers. */
export async function startReceiver(respond: Respond = () => 200) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const { method = "", url = "", headers } = incoming;
    const request = { method, url, headers, body, text: body.toString(), at: Date.now() };
    requests.push(request);
    const status = await receiver.respond(request, response);
    if (typeof status === "number") response.writeHead(status).end();
  });
  const { port, stop } = await listen(server);
  onTestFinished(stop);
  const receiver = {
    url: `http://127.0.0.1:${port}/hook`,
    port,
    server,
    requests,
    respond,
    texts: () => requests.map(({ text }) => text),
    /** Waits until at least `count` requests have come. */
    async received(count: number) {
      await expect.poll(() => requests.length).toBeGreaterThanOrEqual(count);
      return requests;
    },
  };
  return receiver;
}
