import type { Project } from "../project.ts";
import { httpTransport } from "./http.ts";
import type { DeliveryContext, Transport } from "./transport.ts";

/** The transport that pushes a delivery. A listener pulls its own, through the API. */
export async function transportFor(project: Project, context: DeliveryContext): Promise<Transport> {
  const { destination } = context.route;
  if (!destination.arn) return httpTransport(project, destination);
  // Loaded on first use, so that a gateway without targets starts no slower.
  const { targetTransport } = await import("./aws/transport.ts");
  return targetTransport(project, context);
}
