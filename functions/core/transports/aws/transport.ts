/** Sends to an AWS target, and checks that it could. */

import { type AwsTarget, targetAt } from "../../config/aws-target.ts";
import type { Destination } from "../../config/destination.ts";
import { webhookId } from "../../deliveries/webhook-id.ts";
import type { Failure } from "../../http/failure.ts";
import { viewOf } from "../../message/body-view.ts";
import { keyValue } from "../../message/key-value.ts";
import type { Envelope } from "../../payload/envelope.ts";
import { SECOND } from "../../platform/clock.ts";
import { deadlineIn } from "../../platform/running-time.ts";
import type { Project } from "../../project.ts";
import type { DeliveryContext, Limits, Transport } from "../transport.ts";
import { targetCredentials } from "./credentials.ts";
import { isDenial, Link } from "./link.ts";
import { type Service, serviceOf } from "./service.ts";

export interface AccessCheck {
  status: "allowed" | "reachable" | "unknown" | "failed";
  message: string;
}

/** Leaves the API call time to answer. */
const CHECK_TIMEOUT = 15 * SECOND;

/** The service is loaded here, before the attempt's deadline starts. */
export async function targetTransport(project: Project, context: DeliveryContext): Promise<Transport> {
  const { route, event, delivery } = context;
  const target = targetAt(route.destination.arn ?? "");
  const service = await serviceOf(target);
  return {
    isSupervised: true,
    async send(envelope, limits) {
      const packed = await service.pack(target, {
        envelope,
        event,
        sourceName: route.source.name,
        destinationId: route.destination.id,
        webhookId: webhookId(delivery),
        groupKey: () => groupKey(project, context, envelope),
      });
      const requestHeaders = packed.labels;
      if (packed.bytes > service.maxBytes) {
        const message = `The message takes ${packed.bytes} bytes, and ${service.name} takes at most ${service.maxBytes}.`;
        return { requestHeaders, failure: { code: "too_large", message } };
      }
      const link = await linkTo(project, route.destination, target, service, limits);
      if (!(link instanceof Link)) return { requestHeaders, failure: link };
      return { requestHeaders, ...(await packed.send(link).catch((error: unknown) => link.failed(error))) };
    },
  };
}

export async function checkAccess(project: Project, destination: Destination): Promise<AccessCheck> {
  const target = targetAt(destination.arn ?? "");
  const service = await serviceOf(target);
  const limits = { deadline: deadlineIn(CHECK_TIMEOUT), beforeSending() {} };
  const link = await linkTo(project, destination, target, service, limits);
  if (!(link instanceof Link)) return { status: "failed", message: link.message };
  const isDryRun = service.hasDryRun?.(link);
  const untried = `${service.name} cannot try a send without making it`;
  try {
    await service.check(target, link);
    if (isDryRun) return { status: "allowed", message: `${service.name} would accept a delivery. None was sent.` };
    return {
      status: "reachable",
      message: `It exists, and the login works. ${untried}, so the right to send is untested.`,
    };
  } catch (error) {
    const { message } = link.failed(error).failure;
    const mayStillSend = !isDryRun && !service.needsCheckToSend && isDenial(error);
    if (!mayStillSend) return { status: "failed", message };
    return { status: "unknown", message: `The login works, but may not look at it, and ${untried}. ${message}` };
  }
}

async function linkTo(
  project: Project,
  destination: Destination,
  target: AwsTarget,
  service: Service,
  limits: Limits,
): Promise<Link | Failure> {
  const credentials = await targetCredentials(project, destination, target, limits.deadline);
  if ("code" in credentials) return credentials;
  const { aws } = project.open("destination", destination.secrets);
  return new Link(project.runtime, service.name, credentials, limits, aws?.endpoint);
}

/** An ordered connection keeps the events that lack its key in one line, so they share the connection's id. */
async function groupKey(
  project: Project,
  { route, item, event }: DeliveryContext,
  envelope: Envelope,
): Promise<string> {
  const { ordering, id } = route.connection;
  if (!ordering) return event.id;
  if (ordering.key === undefined) return id;
  // The key is read from the event as it came, whatever a transform has made of it.
  const body = envelope.record.sentBody === undefined ? envelope.body : await project.events.body(item);
  return keyValue(ordering.key, event.headers, viewOf(route.source, { headers: event.headers, body })) || id;
}
