import type { z } from "zod";
import { newIngestToken } from "../../core/domain/ids.ts";
import type { HmacSettings, Source, SourceSecrets } from "../../core/domain/model.ts";
import { found, invalid } from "../../core/domain/refusal.ts";
import { deleteEnd } from "../../core/flow/connection-changes.ts";
import { keyProblem, toleranceOf } from "../../core/providers/catalogue.ts";
import { ingestUrl } from "../../core/providers/verification.ts";
import { isoTime } from "../../core/runtime/clock.ts";
import type { Project } from "../../core/store/project.ts";
import type { ProjectRole } from "../access.ts";
import { createInProject } from "../creation.ts";
import { filteredPage, isNamed } from "../paging.ts";
import { patched } from "../patch.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/sources.ts";

const DEFAULT_DEDUPE_WINDOW = 60;

const resource = { wrapper: "source", resource: Schema.Source };

export const sourceRoutes = [
  route({
    methods: ["GET"],
    path: "/sources",
    permission: "viewer",
    summary: "List sources",
    query: Schema.SourceQuery,
    reply: Schema.SourceList,
    async handle({ project, role, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after, limit) => project.sources.page(after, limit),
        (source) => (isNamed(query.name, source.name) ? present(project, role, source) : undefined),
      );
      return { sources: items, next_cursor };
    },
  }),
  route({
    methods: ["POST"],
    path: "/sources",
    permission: "editor",
    summary: "Create a source",
    body: { ...resource, schema: Schema.SourceCreate },
    status: 201,
    reply: Schema.SourceReply,
    async handle({ organisation, project, role, body }) {
      const id = project.runtime.ids.short("src");
      const blank: Source = {
        ...project.sources.key(id),
        kind: "source",
        id,
        name: body.name,
        hmac: {},
        secrets: project.seal({ token: newIngestToken(project.id, id) }),
        eventTypes: body.event_types ?? undefined,
        createdAt: project.now(),
        updatedAt: project.now(),
      };
      const source = await createInProject(organisation, project.sources, edited(project, blank, body));
      return { source: present(project, role, source) };
    },
  }),
  route({
    methods: ["GET"],
    path: "/sources/{id}",
    permission: "viewer",
    summary: "Read a source",
    reply: Schema.SourceReply,
    async handle({ project, role, id }) {
      return { source: present(project, role, found(await project.sources.get(id), "Source")) };
    },
  }),
  route({
    methods: UPDATE,
    path: "/sources/{id}",
    permission: "editor",
    summary: "Change a source",
    body: { ...resource, schema: Schema.SourceUpdate },
    reply: Schema.SourceReply,
    async handle({ project, role, id, body }) {
      const source = await project.sources.change(id, (current) => edited(project, current, body));
      return { source: present(project, role, found(source, "Source")) };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/sources/{id}",
    permission: "editor",
    summary: "Delete a source and its connections",
    async handle({ project, id }) {
      await deleteEnd(project, "source", found(await project.sources.get(id), "Source").id);
    },
  }),
];

function edited(project: Project, source: Source, given: z.output<typeof Schema.SourceUpdate>): Source {
  const stored = project.open(source.secrets);
  const secret = patched(given.verification_secret, stored.secret);
  const secrets = {
    token: stored.token,
    secret,
    previousSecret: patched(given.verification_previous_secret, secret && stored.previousSecret),
    handshakeToken: patched(given.verification_handshake_token, stored.handshakeToken),
  };
  const { hmac } = source;
  const next: Source = {
    ...source,
    name: given.name ?? source.name,
    provider: patched(given.provider, source.provider),
    secrets: project.seal(secrets),
    hmac: {
      header: patched(given.verification_header, hmac.header),
      algorithm: patched(given.verification_algorithm, hmac.algorithm),
      encoding: patched(given.verification_encoding, hmac.encoding),
      headerFormat: patched(given.verification_header_format, hmac.headerFormat),
      signaturePrefix: patched(given.verification_signature_prefix, hmac.signaturePrefix),
      signatureKey: patched(given.verification_signature_key, hmac.signatureKey),
      timestampKey: patched(given.verification_timestamp_key, hmac.timestampKey),
      timestampHeader: patched(given.verification_timestamp_header, hmac.timestampHeader),
      payloadTemplate: patched(given.verification_payload_template, hmac.payloadTemplate),
      toleranceSeconds: patched(given.verification_tolerance_seconds, hmac.toleranceSeconds),
    },
    dedupe: patched(given.dedupe, source.dedupe, ({ window, key }) =>
      window || key ? { window: window ?? DEFAULT_DEDUPE_WINDOW, key: key ?? undefined } : undefined,
    ),
    eventTypes: patched(given.event_types, source.eventTypes, (types) => [...new Set(types)]),
    updatedAt: project.now(),
  };

  if (source.eventTypes && !next.eventTypes)
    throw invalid("event_types", "cannot be removed from an application's source");
  if (next.eventTypes && (!source.eventTypes || next.provider || secret || next.dedupe)) {
    throw invalid("event_types", "belong to an application's source, which has no provider, secret or dedupe window");
  }
  if (secrets.previousSecret && !secret) throw invalid("verification_previous_secret", "needs a verification_secret");
  const tolerance = next.hmac.toleranceSeconds;
  if (next.provider && tolerance && tolerance !== hmac.toleranceSeconds && !toleranceOf(next.provider)) {
    throw invalid("verification_tolerance_seconds", `does not apply to ${next.provider}, which signs no timestamp`);
  }
  if (next.provider) checkKeys(next.provider, secrets);
  else if (secret) checkHmacSettings(next.hmac);
  return next;
}

function checkKeys(provider: string, { secret, previousSecret }: SourceSecrets): void {
  const keys = { verification_secret: secret, verification_previous_secret: previousSecret };
  for (const [field, key] of Object.entries(keys)) {
    const problem = key && keyProblem(provider, key);
    if (problem) throw invalid(field, problem);
  }
}

function checkHmacSettings(hmac: HmacSettings): void {
  if (!hmac.header)
    throw invalid("verification_header", "is required with a verification_secret, unless there is a provider");
  if (hmac.timestampHeader || (hmac.timestampKey && hmac.headerFormat === "kv")) return;
  const needsTime = "needs a verification_timestamp_header, or the kv format with a verification_timestamp_key";
  if (hmac.payloadTemplate?.includes("{timestamp}")) throw invalid("verification_payload_template", needsTime);
  if (hmac.toleranceSeconds) throw invalid("verification_tolerance_seconds", needsTime);
}

function present(project: Project, role: ProjectRole, source: Source): z.output<typeof Schema.Source> {
  const { token, secret, previousSecret, handshakeToken } = project.open(source.secrets);
  const { hmac, dedupe } = source;
  return {
    id: source.id,
    name: source.name,
    provider: source.provider ?? null,
    token: role === "viewer" ? null : token,
    url: role === "viewer" ? null : ingestUrl(project, token),
    verification_enabled: secret !== undefined || source.provider !== undefined,
    verification_secret_set: secret !== undefined,
    verification_previous_secret_set: previousSecret !== undefined,
    verification_handshake_token_set: handshakeToken !== undefined,
    verification_header: hmac.header ?? null,
    verification_algorithm: hmac.algorithm ?? "sha256",
    verification_encoding: hmac.encoding ?? "hex",
    verification_header_format: hmac.headerFormat ?? "value",
    verification_signature_prefix: hmac.signaturePrefix ?? null,
    verification_signature_key: hmac.signatureKey ?? "v1",
    verification_timestamp_key: hmac.timestampKey ?? null,
    verification_timestamp_header: hmac.timestampHeader ?? null,
    verification_payload_template: hmac.payloadTemplate ?? "{body}",
    verification_tolerance_seconds: hmac.toleranceSeconds ?? null,
    dedupe: dedupe ? { window: dedupe.window, key: dedupe.key ?? null } : null,
    event_types: source.eventTypes ?? null,
    created_at: isoTime(source.createdAt),
    updated_at: isoTime(source.updatedAt),
  };
}
