import { tokensOf, withNewToken } from "../../core/config/ingest-tokens.ts";
import type { Source } from "../../core/config/source.ts";
import { touched } from "../../core/config/updated-at.ts";
import { SECOND } from "../../core/platform/clock.ts";
import { Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";

/** The same `callId` rotates only once. `check` sees the source that is replaced, and throws to call it off. */
export function rotateToken(
  project: Project,
  id: string,
  graceSeconds: number,
  callId: string,
  check: (current: Source) => void,
): Promise<Source | undefined> {
  return project.sources.change(id, (current) => {
    if (tokensOf(project, current).some(({ rotatedBy }) => rotatedBy === callId)) return current;
    check(current);
    if (current.eventTypes) {
      throw new Refusal("validation_failed", "An application's source has no ingest URL. Replace its API key instead.");
    }
    const next = withNewToken(project, current, graceSeconds * SECOND, callId);
    return { ...next, updatedAt: touched(current, project.now()) };
  });
}
