import { type Destination, reachOf } from "../config/destination.ts";
import { send } from "../http/send.ts";
import type { Project } from "../project.ts";
import type { Transport } from "./transport.ts";

export function httpTransport(project: Project, destination: Destination): Transport {
  return {
    isSupervised: true,
    async send({ url, method, headers, body }, limits) {
      const { auth, tls } = project.open("destination", destination.secrets);
      const request = { url, method, headers, body, reach: reachOf(destination), tls, ...limits };
      if (!auth) return send(project.runtime, request);
      // Loaded on first use, because OAuth and request signing would add to every cold start.
      const { sendAuthenticated } = await import("./auth/authenticate.ts");
      return sendAuthenticated(project, destination, auth, request);
    },
  };
}
