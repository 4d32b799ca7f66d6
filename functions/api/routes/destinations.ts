import type { z } from "zod";
import { paceLane } from "../../core/domain/lane.ts";
import type { Destination, RateLimit } from "../../core/domain/model.ts";
import { found, invalid } from "../../core/domain/refusal.ts";
import { deleteEnd } from "../../core/flow/connection-changes.ts";
import { urlProblem } from "../../core/outbound/address-guard.ts";
import { detectFormat } from "../../core/outbound/chat.ts";
import { newSigningSecret } from "../../core/outbound/signing.ts";
import { DAY, isoTime } from "../../core/runtime/clock.ts";
import { bestEffort } from "../../core/runtime/runtime.ts";
import type { Project } from "../../core/store/project.ts";
import type { ProjectRole } from "../access.ts";
import { createInProject } from "../creation.ts";
import { masked, unmasked, urlFor } from "../masking.ts";
import { filteredPage, isNamed } from "../paging.ts";
import { patched } from "../patch.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/destinations.ts";

type Given = z.output<typeof Schema.DestinationUpdate>;

const DEFAULT_TIMEOUT_SECONDS = 10;
const MAX_PER_SECOND = 100;
const ROTATION_OVERLAP = DAY;

/** Each adds a signature to every request while it lasts. */
const MAX_RETIRED = 10;

const resource = { wrapper: "destination", resource: Schema.Destination };

export const destinationRoutes = [
  route({
    methods: ["GET"],
    path: "/destinations",
    permission: "viewer",
    summary: "List destinations",
    query: Schema.DestinationQuery,
    reply: Schema.DestinationList,
    async handle({ project, role, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => project.destinations.page(after, limit),
        (destination) => (isNamed(query.name, destination.name) ? present(project, role, destination) : undefined),
      );
      return { destinations: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/destinations",
    permission: "editor",
    summary: "Create a destination",
    body: { ...resource, schema: Schema.DestinationCreate },
    status: 201,
    reply: Schema.DestinationReply,
    async handle({ organisation, project, role, body }) {
      const problem = await urlProblem(project.runtime, body.url);
      if (problem) throw invalid("url", problem);
      const signingSecret = body.signing_secret ?? newSigningSecret();
      const blank = blankDestination(project, body.name, body.url, signingSecret);
      const destination = await createInProject(organisation, project.destinations, edited(project, blank, body));
      return { destination: { ...present(project, role, destination), signing_secret: signingSecret } };
    },
  }),
  route({
    methods: ["GET"],
    path: "/destinations/{id}",
    permission: "viewer",
    summary: "Read a destination",
    reply: Schema.DestinationReply,
    async handle({ project, role, id }) {
      return { destination: present(project, role, found(await project.destinations.get(id), "Destination")) };
    },
  }),
  route({
    methods: UPDATE,
    path: "/destinations/{id}",
    permission: "editor",
    summary: "Change a destination",
    body: { ...resource, schema: Schema.DestinationUpdate },
    reply: Schema.DestinationReply,
    async handle({ project, role, id, body }) {
      const changed = await project.destinations.change(id, (current) => edited(project, current, body));
      const destination = found(changed, "Destination");
      // A backlog that is waiting for the old limit's next window should not wait that long.
      if (body.rate_limit !== undefined || body.rate_limit_period !== undefined) {
        await bestEffort(project.runtime, project.lanes.wake(paceLane(id), { urgent: true }));
      }
      return { destination: present(project, role, destination) };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/destinations/{id}",
    permission: "editor",
    summary: "Delete a destination and its connections",
    async handle({ project, id }) {
      await deleteEnd(project, "destination", found(await project.destinations.get(id), "Destination").id);
    },
  }),
  route({
    methods: ["GET"],
    path: "/destinations/{id}/secret",
    permission: "editor",
    summary: "Read a destination's signing secret",
    reply: Schema.SecretReply,
    async handle({ project, id }) {
      const { secrets } = found(await project.destinations.get(id), "Destination");
      return { signing_secret: project.open(secrets).signingSecret };
    },
  }),
  route({
    methods: ["POST"],
    path: "/destinations/{id}/secret/rotation",
    permission: "editor",
    summary: "Replace the signing secret; the old one also signs for 24 hours",
    reply: Schema.SecretReply,
    async handle({ project, id }) {
      const signingSecret = newSigningSecret();
      const rotated = await project.destinations.change(id, (destination) => {
        const secrets = project.open(destination.secrets);
        const retired = [
          { signingSecret: secrets.signingSecret, until: project.now() + ROTATION_OVERLAP },
          ...(secrets.retired ?? []).filter(({ until }) => until > project.now()),
        ];
        if (retired.length > MAX_RETIRED) {
          throw invalid("signing_secret", `can be rotated at most ${MAX_RETIRED} times in 24 hours`);
        }
        return {
          ...destination,
          secrets: project.seal({ ...secrets, signingSecret, retired }),
          updatedAt: project.now(),
        };
      });
      found(rotated, "Destination");
      return { signing_secret: signingSecret };
    },
  }),
];

export function blankDestination(project: Project, name: string, url: string, signingSecret: string): Destination {
  const id = project.runtime.ids.short("dst");
  return {
    ...project.destinations.key(id),
    kind: "destination",
    id,
    name,
    secrets: project.seal({ url, headers: {}, signingSecret }),
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    format: detectFormat(url),
    createdAt: project.now(),
    updatedAt: project.now(),
  };
}

function edited(project: Project, destination: Destination, given: Given): Destination {
  const secrets = project.open(destination.secrets);
  if (given.url !== undefined && given.url !== secrets.url) {
    throw invalid("url", "cannot be changed; create a new destination and move the connection to it");
  }
  const known = [secrets, ...(secrets.retired ?? [])].map(({ signingSecret }) => signingSecret);
  if (given.signing_secret && !known.includes(given.signing_secret)) {
    throw invalid("signing_secret", "can be set only on create; rotate it instead");
  }
  const headers = patched(given.headers, secrets.headers, (own) => unmasked("headers", own, secrets.headers)) ?? {};
  return {
    ...destination,
    name: given.name ?? destination.name,
    secrets: project.seal({ ...secrets, headers }),
    timeoutSeconds: patched(given.timeout_seconds, destination.timeoutSeconds) ?? DEFAULT_TIMEOUT_SECONDS,
    rateLimit: rateLimitOf(given, destination.rateLimit),
    format: patched(given.format, destination.format) ?? detectFormat(secrets.url),
    updatedAt: project.now(),
  };
}

function rateLimitOf(given: Given, current: RateLimit | undefined): RateLimit | undefined {
  const count = patched(given.rate_limit, current?.count);
  const period = patched(given.rate_limit_period, current?.period) ?? "second";
  if (given.rate_limit_period && given.rate_limit === undefined && !current) {
    throw invalid("rate_limit_period", "needs a rate_limit");
  }
  if (count === undefined) return undefined;
  if (period === "second" && count > MAX_PER_SECOND) {
    throw invalid("rate_limit", `must be at most ${MAX_PER_SECOND} when rate_limit_period is second`);
  }
  return { count, period };
}

function present(project: Project, role: ProjectRole, destination: Destination): z.output<typeof Schema.Destination> {
  const { url, headers } = project.open(destination.secrets);
  return {
    id: destination.id,
    name: destination.name,
    url: urlFor(role, url),
    headers: masked(headers),
    timeout_seconds: destination.timeoutSeconds,
    rate_limit: destination.rateLimit?.count ?? null,
    rate_limit_period: destination.rateLimit?.period ?? null,
    format: destination.format,
    listener: destination.listener !== undefined,
    created_at: isoTime(destination.createdAt),
    updated_at: isoTime(destination.updatedAt),
  };
}
