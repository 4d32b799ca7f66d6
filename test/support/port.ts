import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";
import { startReceiver } from "./receiver.ts";

/**
 * A port that refuses connections until the test itself listens on it. One that is merely closed can be handed to
 * any server that asks for a free port, so this is kept as the near end of an idle connection.
 */
export async function reservePort(localPort = 0) {
  const { port } = await startReceiver();
  const socket = connect({ host: "127.0.0.1", port, localAddress: "127.0.0.1", localPort });
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket.localPort;
}
