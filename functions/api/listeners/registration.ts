import type { Route } from "../../core/config/connection.ts";
import { identityOf, Listeners } from "../../core/config/listener-store.ts";
import type { Source } from "../../core/config/source.ts";
import { deleteEnd } from "../../core/deliveries/connection-changes.ts";
import { MAX_TIMEOUT_SECONDS } from "../../core/http/send.ts";
import { newSigningSecret } from "../../core/payload/signing.ts";
import type { Project } from "../../core/project.ts";
import { createConnection } from "../connections/commands.ts";
import { blankDestination } from "../destinations/input.ts";

/** Finds the listener of that name, or creates it. The name is stored last, so it never leads to a half-made one. */
export async function registerListener(
  project: Project,
  source: Source,
  name: string,
  tenant: string | undefined,
): Promise<Route> {
  const listeners = new Listeners(project);
  const identity = identityOf(source.id, name, tenant);
  for (;;) {
    const { pointer, route: existing } = await listeners.named(identity);
    if (existing) {
      await listeners.markSeen(existing);
      return existing;
    }
    if (pointer) await deleteEnd(project, "destination", pointer.destinationId);

    const blank = blankDestination(project, name, "", newSigningSecret());
    const listing = await listeners.list(identity, blank.id);
    const listener = { seenAt: project.now() };
    const destination = await project.destinations.create({ ...blank, timeoutSeconds: MAX_TIMEOUT_SECONDS, listener });
    const made = await createConnection(project, source, destination, { tenant });
    if (await listeners.takeName(identity, made, pointer)) return made;
    await deleteEnd(project, "destination", destination.id);
    await listeners.unlist(listing);
  }
}
