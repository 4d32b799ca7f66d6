/** Some providers choose the secret, and send it in their handshake. A source takes one only while it has none. */
import type { Source } from "../core/config/source.ts";
import { touched } from "../core/config/updated-at.ts";
import { sameSecret } from "../core/platform/vault.ts";
import type { Project } from "../core/project.ts";
import type { Offer } from "../core/providers/types.ts";
import type { Verdict } from "../core/providers/verification.ts";
import { auditedAs } from "../core/team/audit/audited-store.ts";
import type { AuditActor } from "../core/team/audit/event.ts";

const THE_HANDSHAKE: AuditActor = { type: "system", id: "handshake", name: "Provider's handshake" };

/** The handshake succeeds only if the source then holds this secret, or else every later event would be refused. */
export async function answerOffer(project: Project, source: Source, { secret, reply }: Offer): Promise<Verdict> {
  const held = project.open("source", source.secrets).secret ?? (await adopt(project, source, secret));
  if (held !== undefined && sameSecret(held.trim(), secret)) return { outcome: "handshake", reply };
  return {
    outcome: "refused",
    reason: "A handshake never replaces the source's secret. Remove that secret first, or use another source.",
  };
}

/** Gives the secret that the source ends up with, which is another if two handshakes race. */
async function adopt(project: Project, { id, provider }: Source, secret: string): Promise<string | undefined> {
  let held: string | undefined;
  await auditedAs(project, THE_HANDSHAKE).sources.change(id, (current) => {
    const secrets = project.open("source", current.secrets);
    held = current.provider === provider ? (secrets.secret ?? secret) : undefined;
    if (held === undefined || secrets.secret !== undefined) return undefined;
    const updatedAt = touched(current, project.now());
    return { ...current, secrets: project.seal("source", { ...secrets, secret }), updatedAt };
  });
  return held;
}
