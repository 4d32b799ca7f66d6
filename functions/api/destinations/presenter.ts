import type { z } from "zod";
import { type Destination, typeOf } from "../../core/config/destination.ts";
import { heldUntil } from "../../core/deliveries/throttling.ts";
import { isoTime } from "../../core/platform/clock.ts";
import type { Project } from "../../core/project.ts";
import type { ProjectRole } from "../auth/access.ts";
import { presentManagement } from "../configuration/management.ts";
import { masked, urlFor } from "../http/masking.ts";
import { timeOrNull } from "../http/times.ts";
import { presentAws } from "./aws-input.ts";
import { presentHttp } from "./http-settings.ts";
import type * as Schema from "./schema.ts";

export async function presentDestination(
  project: Project,
  role: ProjectRole,
  destination: Destination,
): Promise<z.output<typeof Schema.Destination>> {
  const held = await heldUntil(project, destination);
  const secrets = project.open("destination", destination.secrets);
  const { url, headers, aws } = secrets;
  return {
    id: destination.id,
    name: destination.name,
    ...presentManagement(destination),
    type: typeOf(destination),
    url: destination.arn ? null : urlFor(role, url),
    arn: destination.arn ?? null,
    aws: presentAws(role, aws),
    ...presentHttp(role, destination, secrets),
    headers: masked(headers),
    timeout_seconds: destination.timeoutSeconds,
    rate_limit: destination.rateLimit?.count ?? null,
    rate_limit_period: destination.rateLimit?.period ?? null,
    max_concurrency: destination.maxConcurrency ?? null,
    held_until: timeOrNull(held),
    format: destination.format,
    listener: destination.listener !== undefined,
    created_at: isoTime(destination.createdAt),
    updated_at: isoTime(destination.updatedAt),
  };
}
