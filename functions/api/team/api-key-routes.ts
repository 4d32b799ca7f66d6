import type { z } from "zod";
import { isoTime } from "../../core/platform/clock.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import { type ApiKey, apiKeys, newApiKey, registerApiKey, revokeApiKey } from "../../core/team/api-key-store.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import { filteredPage, isNamed } from "../http/paging.ts";
import { route } from "../http/route.ts";
import { timeOrNull } from "../http/times.ts";
import { presentCreator } from "./presenter.ts";
import * as Schema from "./schema.ts";

export const apiKeyRoutes = [
  route({
    methods: ["GET"],
    path: "/api_keys",
    permission: "admin",
    summary: "List the API keys that have not been revoked",
    query: Schema.ApiKeyQuery,
    reply: Schema.ApiKeyList,
    async handle({ organisation, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => apiKeys(organisation, after, limit),
        (key) => (isNamed(query.name, key.name) ? present(organisation, key) : undefined),
      );
      return { api_keys: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/api_keys",
    permission: "admin",
    shownOnce: "key",
    summary: "Create an API key; only this reply shows it",
    body: { wrapper: "api_key", resource: Schema.ApiKey, schema: Schema.ApiKeyCreate },
    status: 201,
    reply: Schema.ApiKeyReply,
    async handle({ runtime, organisation, actor, callId, body }) {
      const secret = newApiKey();
      const expiresAt = body.expires_at ?? undefined;
      if (expiresAt !== undefined && expiresAt <= organisation.now()) {
        throw invalid("expires_at", `must be in the future, and was read as ${isoTime(expiresAt)}`);
      }
      const details = { name: body.name, createdBy: actor.id, limit: await limitOf(organisation, body), expiresAt };
      const key = await registerApiKey(organisation, secret, details, runtime.ids.short("key", callId));
      return { api_key: { ...(await present(organisation, key)), key: secret } };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/api_keys/{id}",
    permission: "admin",
    summary: "Revoke an API key",
    async handle({ organisation, id }) {
      found(await revokeApiKey(organisation, id), "API key");
    },
  }),
];

/** Half a limit is refused, so that a slip never yields an admin's key. */
async function limitOf(
  organisation: Organisation,
  { project_id, role }: z.output<typeof Schema.ApiKeyCreate>,
): Promise<ApiKey["limit"]> {
  if (role === "viewer" || role === "editor") {
    if (!project_id) throw invalid("project_id", `is required when role is ${role}`);
    return { projectId: found(await organisation.project(project_id), "Project").id, role };
  }
  if (project_id) throw invalid("role", "must be viewer or editor when project_id is given");
  return undefined;
}

async function present(organisation: Organisation, key: ApiKey): Promise<z.output<typeof Schema.ApiKey>> {
  return {
    id: key.id,
    name: key.name,
    project_id: key.limit?.projectId ?? null,
    role: key.limit?.role ?? "admin",
    created_by: await presentCreator(organisation, key.createdBy),
    created_at: isoTime(key.createdAt),
    expires_at: timeOrNull(key.expiresAt),
    last_used_at: timeOrNull(key.lastUsedAt),
  };
}
