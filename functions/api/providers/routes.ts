import type { z } from "zod";
import { ACCOUNT_FIELDS, takesSecret } from "../../core/providers/account.ts";
import { PRESET_IDS, type PresetId, presetOf, toleranceOf } from "../../core/providers/catalogue.ts";
import { route } from "../http/route.ts";
import * as Schema from "./schema.ts";

export const providerRoutes = [
  route({
    methods: ["GET"],
    path: "/providers",
    permission: "viewer",
    summary: "List the provider presets",
    query: Schema.ProviderQuery,
    reply: Schema.ProviderList,
    async handle({ query }) {
      const rest = PRESET_IDS.slice(PRESET_IDS.indexOf(query.cursor as PresetId) + 1);
      const providers = rest.slice(0, query.limit).map(present);
      return { providers, next_cursor: rest.length > query.limit ? (providers.at(-1)?.id ?? null) : null };
    },
  }),
];

function present(id: PresetId): z.output<typeof Schema.Provider> {
  const preset = presetOf(id);
  return {
    id,
    name: preset.name,
    aliases: preset.aliases ?? [],
    batch_path: preset.batchPath ?? null,
    secret_label: preset.secret[0],
    secret_help: preset.secret[1],
    takes_secret: takesSecret(preset),
    required_settings: preset.fetchedKey?.required.map((name) => ACCOUNT_FIELDS[name]) ?? [],
    optional_settings: preset.fetchedKey?.optional?.map((name) => ACCOUNT_FIELDS[name]) ?? [],
    needs_handshake_token: preset.handshakeTokenIn !== undefined,
    takes_header: typeof preset.schemes === "function",
    dedupe_key: preset.dedupeKey ?? null,
    tolerance_seconds: toleranceOf(id) ?? null,
    example_type: preset.type ? preset.sample[0] : null,
    notes: preset.notes ?? [],
  };
}
