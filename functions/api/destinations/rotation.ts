import type { z } from "zod";
import type { Destination, DestinationSecrets } from "../../core/config/destination.ts";
import { touched } from "../../core/config/updated-at.ts";
import { newSigningSecret } from "../../core/payload/signing.ts";
import { SECOND } from "../../core/platform/clock.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import type * as Schema from "./schema.ts";

/** The most old secrets that still sign. Each adds a signature to every request. */
export const MAX_RETIRED = 10;

/** The same `callId` rotates only once. `check` sees the destination that is replaced, and throws to call it off. */
export async function rotateSecret(
  project: Project,
  id: string,
  given: z.output<typeof Schema.SecretRotation>,
  callId: string,
  check: (current: Destination) => void,
): Promise<z.output<typeof Schema.SecretReply>> {
  const changed = await project.destinations.change(id, (current) => {
    const secrets = project.open("destination", current.secrets);
    if (secrets.rotatedBy === callId) return current;
    check(current);
    const next = rotated(
      secrets,
      given.signing_secret ?? newSigningSecret(),
      given.grace_seconds * SECOND,
      project.now(),
    );
    return {
      ...current,
      secrets: project.seal("destination", { ...next, rotatedBy: callId }),
      updatedAt: touched(current, project.now()),
    };
  });
  return { signing_secret: project.open("destination", found(changed, "Destination").secrets).signingSecret };
}

/** No secret that was replaced, now or earlier, signs for longer than `grace`. */
function rotated(secrets: DestinationSecrets, signingSecret: string, grace: number, now: number): DestinationSecrets {
  const retired = [{ signingSecret: secrets.signingSecret, until: now + grace }, ...(secrets.retired ?? [])]
    .map((each) => ({ ...each, until: Math.min(each.until, now + grace) }))
    .filter((each) => each.until > now && each.signingSecret !== signingSecret);
  if (retired.length > MAX_RETIRED) {
    throw invalid("signing_secret", `can be rotated at most ${MAX_RETIRED} times while the old secrets still sign`);
  }
  return { ...secrets, signingSecret, retired };
}
