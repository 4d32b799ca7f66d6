import type { z } from "zod";
import type { Route } from "../../core/config/connection.ts";
import type { Pulled } from "../../core/engine/pull.ts";
import { isoTime, SECOND } from "../../core/platform/clock.ts";
import { sha256 } from "../../core/platform/vault.ts";
import type { Project } from "../../core/project.ts";
import { LEASE } from "../../core/work/lease.ts";
import type * as Schema from "./schema.ts";
import { issueTicket } from "./tickets.ts";

/** The reply to a claim: the request that the listener is to send, or why there is none. */
export function presentClaim(
  project: Project,
  { destination }: Route,
  pulled: Pulled,
): z.output<typeof Schema.ClaimReply> {
  if (!("event" in pulled)) return pulled;
  const event = { id: pulled.event.id, type: pulled.event.type ?? null, received_at: isoTime(pulled.event.receivedAt) };
  if (pulled.state === "failed") return { ...pulled, event };

  const { method, headers, body, credentials, record } = pulled.envelope;
  const { sentBody, ...recorded } = record;
  const encoded = body.toString("base64");
  const transformed = sentBody !== undefined;
  const ticket = issueTicket(project, {
    ...recorded,
    at: project.now(),
    eventId: event.id,
    leaseId: pulled.delivery.leaseId,
    credentials,
    bodyDigest: transformed ? sha256(encoded) : undefined,
  });
  const limits = { lease_seconds: LEASE / SECOND, timeout_seconds: destination.timeoutSeconds };
  return { state: "claimed", event, claim: { ticket, ...limits, method, headers, body_base64: encoded, transformed } };
}
