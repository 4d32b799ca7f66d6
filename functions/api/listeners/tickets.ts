/**
 * A ticket holds what is known about an attempt when a listener claims it. The listener gets it encrypted, and sends it
 * back with the result, so nothing has to be stored in between.
 */
import type { Attempt } from "../../core/deliveries/attempt.ts";
import { invalid } from "../../core/platform/refusal.ts";
import type { Sealed } from "../../core/platform/vault.ts";
import type { Project } from "../../core/project.ts";

export interface Ticket extends Pick<Attempt, "at" | "requestHeaders" | "transformedHeaders" | "refetched"> {
  eventId: string;
  leaseId?: string;
  credentials: string[];
  /** Of the body, if that differs from the event's. With the body itself, a claim would not fit in Lambda's reply. */
  bodyDigest?: string;
}

export function issueTicket(project: Project, ticket: Ticket): string {
  return Buffer.from(project.seal("listener-ticket", ticket)).toString("base64url");
}

export function readTicket(project: Project, text: string): Ticket {
  try {
    return project.open("listener-ticket", Buffer.from(text, "base64url") as Sealed<"listener-ticket", Ticket>);
  } catch {
    throw invalid("ticket", "was not given by a claim in this project");
  }
}
