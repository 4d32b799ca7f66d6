/** Turns what a request says about a source into its stored settings. */

import type { z } from "zod";
import type { Source } from "../../core/config/source.ts";
import { bodyFormatOf } from "../../core/message/body-view.ts";
import type { Project } from "../../core/project.ts";
import { type Managed, managementOf } from "../configuration/management.ts";
import { patched } from "../http/patch.ts";
import { editedAccount } from "./account.ts";
import { checkSource } from "./checks.ts";
import { replyOf } from "./reply.ts";
import type * as Schema from "./schema.ts";

export type Given = z.output<typeof Schema.SourceUpdate> & Managed;

/** In seconds. */
export const DEFAULT_DEDUPE_WINDOW = 60;

export function edited(project: Project, source: Source, given: Given): Source {
  const stored = project.open("source", source.secrets);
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
    ...managementOf(source, given),
    name: given.name ?? source.name,
    provider: patched(given.provider, source.provider),
    secrets: project.seal("source", secrets),
    hmac: {
      header: patched(given.verification_header, hmac.header),
      algorithm: patched(given.verification_algorithm, hmac.algorithm),
      encoding: patched(given.verification_encoding, hmac.encoding),
      secretEncoding: patched(given.verification_secret_encoding, hmac.secretEncoding),
      headerFormat: patched(given.verification_header_format, hmac.headerFormat),
      signaturePrefix: patched(given.verification_signature_prefix, hmac.signaturePrefix),
      signatureKey: patched(given.verification_signature_key, hmac.signatureKey),
      timestampKey: patched(given.verification_timestamp_key, hmac.timestampKey),
      timestampHeader: patched(given.verification_timestamp_header, hmac.timestampHeader),
      payloadTemplate: patched(given.verification_payload_template, hmac.payloadTemplate),
      toleranceSeconds: patched(given.verification_tolerance_seconds, hmac.toleranceSeconds),
    },
    account: editedAccount(given, source.account),
    dedupe: patched(given.dedupe, source.dedupe, ({ window, key }) =>
      window || key ? { window: window ?? DEFAULT_DEDUPE_WINDOW, key: key ?? undefined } : undefined,
    ),
    eventTypes: patched(given.event_types, source.eventTypes, (types) => [...new Set(types)]),
    envelope: patched(given.envelope, source.envelope, (isOn) => (isOn ? undefined : false)),
    svixHeaders: patched(given.svix_headers, source.svixHeaders, (isOn) => isOn || undefined),
    reply: patched(given.reply, source.reply, replyOf),
    typeKey: patched(given.type_key, source.typeKey),
    split: patched(given.split, source.split, ({ path }) => ({ path: path ?? undefined })),
    searchKeys: patched(given.search_keys, source.searchKeys, (keys) =>
      keys.length > 0 ? [...new Set(keys)] : undefined,
    ),
  };

  // A reply that is sent back must not turn the default into a setting, which would no longer follow the provider.
  if (given.body_format !== bodyFormatOf(next)) next.bodyFormat = patched(given.body_format, source.bodyFormat);
  checkSource(project, source, next, secrets);
  return next;
}
