import type { Context } from "hono";
import type { z } from "zod";
import type { Destination } from "../../core/config/destination.ts";
import { deleteEnd } from "../../core/deliveries/connection-changes.ts";
import { liftHold } from "../../core/deliveries/throttling.ts";
import { found } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { liftEvidence } from "../audit/evidence.ts";
import type { ProjectRole } from "../auth/access.ts";
import { createInProject } from "../http/creation.ts";
import { filteredPage, isNamed, mentions, pagesOf } from "../http/paging.ts";
import { route, UPDATE } from "../http/route.ts";
import { checkIfMatch, setEtag, versionOf } from "../http/versions.ts";
import { draftDestination, updateDestination } from "./commands.ts";
import { presentDestination } from "./presenter.ts";
import { rotateSecret } from "./rotation.ts";
import * as Schema from "./schema.ts";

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
        pagesOf(project.destinations, query.ids),
        (destination) =>
          isNamed(query.name, destination.name) && mentions(query.q, destination.name)
            ? presentDestination(project, role, destination)
            : undefined,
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
    async handle({ organisation, project, role, callId, body, c }) {
      const draft = await draftDestination(project, body, callId);
      const destination = await createInProject(organisation, project.destinations, draft);
      const { signingSecret } = project.open("destination", destination.secrets);
      const shown = await reply(c, project, role, destination);
      return { destination: { ...shown.destination, signing_secret: signingSecret } };
    },
  }),
  route({
    methods: ["GET"],
    path: "/destinations/{id}",
    permission: "viewer",
    summary: "Read a destination",
    reply: Schema.DestinationReply,
    handle: async ({ project, role, id, c }) => reply(c, project, role, await project.destinations.get(id)),
  }),
  route({
    methods: UPDATE,
    path: "/destinations/{id}",
    permission: "editor",
    versioned: true,
    summary: "Change a destination",
    body: { ...resource, schema: Schema.DestinationUpdate },
    reply: Schema.DestinationReply,
    async handle({ project, role, id, body, c }) {
      const changed = await updateDestination(project, id, body, (current) => checkIfMatch(c, versionOf(current)));
      return reply(c, project, role, changed ?? (await project.destinations.get(id)));
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/destinations/{id}",
    permission: "editor",
    versioned: true,
    audit: { changes: ["destination", "connection"] },
    summary: "Delete a destination and its connections",
    async handle({ project, id, c }) {
      checkIfMatch(c, versionOf(found(await project.destinations.get(id), "Destination")));
      await deleteEnd(project, "destination", id);
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/destinations/{id}/hold",
    permission: "editor",
    audit: {
      action: "destination.lift_hold",
      evidence: ({ project, id, callId }) => liftEvidence(project, id, callId),
    },
    summary: "End a destination's Retry-After hold now",
    async handle({ project, id, callId }) {
      found(await project.destinations.get(id), "Destination");
      await liftHold(project, id, callId);
    },
  }),
  route({
    methods: ["GET"],
    path: "/destinations/{id}/secret",
    permission: "editor",
    audit: { reveals: "destination.read_secret" },
    summary: "Read a destination's signing secret",
    reply: Schema.SecretReply,
    async handle({ project, id }) {
      const { secrets } = found(await project.destinations.get(id), "Destination");
      return { signing_secret: project.open("destination", secrets).signingSecret };
    },
  }),
  route({
    methods: ["POST"],
    path: "/destinations/{id}/secret/rotation",
    permission: "editor",
    versioned: true,
    summary: "Replace the signing secret; the old one also signs for a while",
    body: { schema: Schema.SecretRotation },
    reply: Schema.SecretReply,
    handle: ({ project, id, callId, body, c }) =>
      rotateSecret(project, id, body, callId, (current) => checkIfMatch(c, versionOf(current))),
  }),
];

async function reply(
  c: Context,
  project: Project,
  role: ProjectRole,
  stored: Destination | undefined,
): Promise<z.output<typeof Schema.DestinationReply>> {
  const destination = found(stored, "Destination");
  setEtag(c, versionOf(destination));
  return { destination: await presentDestination(project, role, destination) };
}
