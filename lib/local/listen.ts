import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";

export const LOOPBACK = "127.0.0.1";

export interface Listening {
  port: number;
  stop(): Promise<void>;
}

export async function listen(server: Server, port = 0, host = LOOPBACK): Promise<Listening> {
  // Longer than any client keeps a socket idle, so that a request never meets one that is closing.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      const closed = promisify(server.close.bind(server))();
      server.closeAllConnections();
      await closed;
    },
  };
}
