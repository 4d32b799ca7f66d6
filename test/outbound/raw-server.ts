import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

interface RawRequest {
  /** The path and query. */
  target: string;
  /** Counts this server's connections from 1. */
  connection: number;
}

/** A server on loopback that leaves every byte of its replies to `answer`, which is called after each whole request. */
export async function startRawServer(answer: (request: RawRequest, socket: Socket) => unknown) {
  const requests: RawRequest[] = [];
  const sockets: Socket[] = [];
  const server = createServer({ noDelay: true }, (socket) => {
    const connection = sockets.push(socket);
    let text = "";
    socket.on("error", () => {});
    socket.setEncoding("latin1").on("data", (piece) => {
      text += piece;
      const bodyAt = text.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4 || text.length < bodyAt + Number(/^content-length: (\d+)/im.exec(text)?.[1] ?? 0)) return;
      const request = { target: text.split(" ")[1], connection };
      text = "";
      requests.push(request);
      answer(request, socket);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, sockets };
}
