/** A project as a document: only the settings that differ from their defaults, with a mask for each secret. */
import type { z } from "zod";
import { REDACTED } from "../../core/message/headers.ts";
import { detectFormat } from "../../core/payload/chat.ts";
import type { Project } from "../../core/project.ts";
import { blankDestination } from "../destinations/input.ts";
import { changesIn } from "../http/patch.ts";
import { draftSource } from "../sources/commands.ts";
import { exportCatalogue } from "./catalogue.ts";
import { withoutSuffix } from "./management.ts";
import { isOutside } from "./plan.ts";
import { type ConfigurationReply, KINDS, type Kind } from "./schema.ts";
import { type AnyRecord, isObject, type Settings, settingsOf } from "./settings.ts";

/** A word or a version number. Anything else in a URL's path may be a token. */
const PLAIN_WORD = /^([A-Z]?[a-z]{0,15}|v?\d{1,4})$/;

/** Some services put the token in the host name, as Lambda function URLs and Pipedream do. This allows `eu1` and `api2`. */
const PLAIN_SUBDOMAIN_WORD = /^([a-z]{0,14}|[a-z\d]{1,6})$/;

export async function exportConfiguration(project: Project): Promise<z.output<typeof ConfigurationReply>> {
  const stored = (await Promise.all(KINDS.map((kind) => Array.fromAsync<AnyRecord>(project[`${kind}s`].all())))).flat();
  const keys = new Map(stored.map(({ id, key = id }) => [id, withoutSuffix(key)]));
  const isListed = await Promise.all(stored.map((record) => belongs(project, record, keys)));
  const records = stored.filter((_, index) => isListed[index]);

  async function section(kind: Kind): Promise<Record<string, Settings>> {
    const entries = records
      .filter((record) => record.kind === kind)
      .map(async (record) => [keys.get(record.id), await entryOf(project, record, keys)]);
    return Object.fromEntries(await Promise.all(entries));
  }
  return {
    configuration: {
      sources: await section("source"),
      destinations: await section("destination"),
      connections: await section("connection"),
    },
    unkeyed: records.flatMap(({ id, key }) => (key ? [] : id)),
  };
}

/**
 * Leaves out records that are being pruned or replaced, and connections whose source or destination has been deleted,
 * which stay stored until a background job removes them.
 */
async function belongs(project: Project, record: AnyRecord, keys: Map<string, string>): Promise<boolean> {
  if (record.retiredAt || (record.key && record.key !== withoutSuffix(record.key))) return false;
  if (record.kind === "connection" && !(keys.has(record.sourceId) && keys.has(record.destinationId))) return false;
  return !(await isOutside(project, record));
}

async function entryOf(project: Project, record: AnyRecord, keys: Map<string, string>): Promise<Settings> {
  const settings = await settingsOf(project, record, keys);
  // A pause by the breaker is no setting.
  if (record.kind === "connection" && record.paused && record.paused.reason !== "manual") settings.status = "active";
  if (record.kind === "connection" && !keys.has(record.replySourceId ?? "")) settings.reply_source = null;
  const own = changesIn(settings, await defaultsFor(project, record)) ?? {};
  const catalogue = record.kind === "source" ? await exportCatalogue(project, record) : undefined;
  return { ...tidied(own, true), ...(catalogue && { catalogue }) };
}

/** Some defaults follow from the provider or from the URL. */
async function defaultsFor(project: Project, record: AnyRecord): Promise<Settings> {
  if (record.kind === "connection") return { status: "active" };
  const blank =
    record.kind === "source"
      ? { ...draftSource(project, { name: "" }), provider: record.provider }
      : blankDestination(project, "", project.open("destination", record.secrets).url, "");
  return { ...(await settingsOf(project, blank, new Map())), provider: null, url: null };
}

/** Without empty settings, and with URLs masked. It goes only one level down, because a null in a rule is meant. */
function tidied(settings: Settings, isOuter = false): Settings {
  const entries = Object.entries(settings).flatMap(([name, value]) => {
    if (value === null || value === undefined) return [];
    if (typeof value === "string" && /(^|_)url$/.test(name) && maybeSecret(value)) return [[name, REDACTED]];
    return [[name, isOuter && isObject(value) ? tidied(value) : value]];
  });
  return Object.fromEntries(entries);
}

/** It errs towards a secret: that costs a variable, and the other mistake would put a credential into a repository. */
function maybeSecret(text: string): boolean {
  const url = URL.parse(text.replace(/\{body[^{}]*\}/g, "x"));
  if (!url || url.username || url.password || url.search || url.hash || detectFormat(text) !== "raw") return true;
  const subdomains = url.hostname.split(".").slice(0, -2);
  return (
    !url.pathname.split(/[/._-]/).every((word) => PLAIN_WORD.test(word)) ||
    !subdomains.flatMap((label) => label.split(/[_-]/)).every((word) => PLAIN_SUBDOMAIN_WORD.test(word))
  );
}
