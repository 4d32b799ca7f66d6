/** Creating and changing a destination. The `draft` functions only check, so a configuration's dry run can use them. */
import type { Destination } from "../../core/config/destination.ts";
import { touched } from "../../core/config/updated-at.ts";
import { applyNewLimits } from "../../core/deliveries/throttling.ts";
import { newSigningSecret } from "../../core/payload/signing.ts";
import { bestEffort } from "../../core/platform/runtime.ts";
import type { Project } from "../../core/project.ts";
import { changesIn } from "../http/patch.ts";
import { requireAwsAccess } from "./aws-input.ts";
import { requireTokenUrl } from "./http-settings.ts";
import { addressOf, blankDestination, edited, type Given } from "./input.ts";
import { presentDestination } from "./presenter.ts";

/** The same `position` gives the same id. */
export async function draftDestination(
  project: Project,
  given: Given & { name: string },
  position?: string,
): Promise<Destination> {
  const { url, arn } = await addressOf(project, given);
  const blank = blankDestination(project, given.name, url, given.signing_secret ?? newSigningSecret(), position);
  return checked(project, edited(project, { ...blank, arn }, given));
}

export async function redraftDestination(project: Project, current: Destination, given: Given): Promise<Destination> {
  return checked(project, edited(project, current, given), current);
}

/** Undefined if nothing changed. `check` sees the very destination that is replaced, and throws to call it off. */
export async function updateDestination(
  project: Project,
  id: string,
  given: Given,
  check?: (current: Destination) => void,
): Promise<Destination | undefined> {
  const changed = await project.destinations.change(id, async (current) => {
    check?.(current);
    const { signing_secret: _checked, ...settings } = given;
    const next = await redraftDestination(project, current, given);
    const changes = changesIn(settings, await presentDestination(project, "editor", current));
    return changes && { ...next, updatedAt: touched(current, project.now()) };
  });
  const setsLimits = [given.rate_limit, given.rate_limit_period, given.max_concurrency].some(
    (set) => set !== undefined,
  );
  if (changed && setsLimits) await bestEffort(project.runtime, applyNewLimits(project, id));
  return changed;
}

async function checked(project: Project, next: Destination, current?: Destination): Promise<Destination> {
  await requireAwsAccess(project, next, current);
  await requireTokenUrl(project, next, current);
  return next;
}
