import type { z } from "zod";
import { graceEnd } from "../../core/config/ingest-tokens.ts";
import type { Source } from "../../core/config/source.ts";
import { bodyFormatOf } from "../../core/message/body-view.ts";
import { isoTime } from "../../core/platform/clock.ts";
import type { Project } from "../../core/project.ts";
import { ingestUrl } from "../../core/providers/verification.ts";
import type { ProjectRole } from "../auth/access.ts";
import { presentManagement } from "../configuration/management.ts";
import { timeOrNull } from "../http/times.ts";
import { presentAccount } from "./account.ts";
import type * as Schema from "./schema.ts";

export function presentSource(project: Project, role: ProjectRole, source: Source): z.output<typeof Schema.Source> {
  const { token, secret, previousSecret, handshakeToken } = project.open("source", source.secrets);
  const { hmac, dedupe } = source;
  const graceEndsAt = graceEnd(project, source);
  return {
    id: source.id,
    name: source.name,
    ...presentManagement(source),
    provider: source.provider ?? null,
    token: role === "viewer" ? null : token,
    url: role === "viewer" ? null : ingestUrl(project, token),
    previous_url_expires_at: timeOrNull(graceEndsAt),
    verification_enabled: secret !== undefined || source.provider !== undefined,
    verification_secret_set: secret !== undefined,
    verification_previous_secret_set: previousSecret !== undefined,
    verification_handshake_token_set: handshakeToken !== undefined,
    verification_header: hmac.header ?? null,
    verification_algorithm: hmac.algorithm ?? "sha256",
    verification_encoding: hmac.encoding ?? "hex",
    verification_secret_encoding: hmac.secretEncoding ?? "text",
    verification_header_format: hmac.headerFormat ?? "value",
    verification_signature_prefix: hmac.signaturePrefix ?? null,
    verification_signature_key: hmac.signatureKey ?? "v1",
    verification_timestamp_key: hmac.timestampKey ?? null,
    verification_timestamp_header: hmac.timestampHeader ?? null,
    verification_payload_template: hmac.payloadTemplate ?? "{body}",
    verification_tolerance_seconds: hmac.toleranceSeconds ?? null,
    ...presentAccount(source),
    dedupe: dedupe ? { window: dedupe.window, key: dedupe.key ?? null } : null,
    body_format: bodyFormatOf(source),
    reply: source.reply
      ? { status: source.reply.status, content_type: source.reply.contentType, body: source.reply.body }
      : null,
    type_key: source.typeKey ?? null,
    split: source.split ?? null,
    search_keys: source.searchKeys ?? [],
    event_types: source.eventTypes ?? null,
    envelope: source.envelope ?? true,
    svix_headers: source.svixHeaders ?? false,
    created_at: isoTime(source.createdAt),
    updated_at: isoTime(source.updatedAt),
  };
}
