/** Compares a record with its draft, and says what would change. */
import { invalid, Refusal } from "../../core/platform/refusal.ts";
import { canonicalJson } from "../http/canonical-json.ts";
import type { Plan } from "./plan.ts";
import type { Change } from "./schema.ts";
import { type AnyRecord, holdsMask, type Settings, secretsOf } from "./settings.ts";

export async function creation(plan: Plan, key: string, draft: AnyRecord, entry: Settings): Promise<Change> {
  requireEffect(entry, await plan.settings(draft));
  const fields = Object.keys(entry).filter((field) => (entry[field] ?? null) !== null);
  const id = plan.options.dry_run ? undefined : draft.id;
  return { action: "create", kind: draft.kind, key, id, fields, diff: await diffOf(plan, fields, undefined, draft) };
}

export interface Revision<T> {
  current: T;
  draft: T;
  entry: Settings;
  /** Drafts a change to `current`. */
  redraft(given: Settings): T | Promise<T>;
  /** What changes outside the record. */
  otherFields?: string[];
}

/** Undefined if the record is as the document wants it. */
export async function revision<T extends AnyRecord>(
  plan: Plan,
  key: string,
  revised: Revision<T>,
): Promise<Change | undefined> {
  const { current, draft, otherFields = [] } = revised;
  const fields = [...(await changedSettings(plan, revised)), ...otherFields];
  if (current.retiredAt) fields.push("retiring");
  if (fields.length > 0) plan.requireOwn(current);
  // A record that already fits stays another manager's. Without a manager's name, an export sent back changes nothing.
  const isAdopted = plan.options.take_over || (!current.manager && plan.options.manager !== undefined);
  if (fields.length === 0 && !isAdopted && (current.key ?? current.id) === key) return undefined;
  if (current.key !== key) fields.push("key");
  if (current.manager !== plan.manager) fields.push("manager");
  if (fields.length === 0) return undefined;
  const diff = await diffOf(plan, fields, current, { ...draft, key, manager: plan.manager, retiredAt: undefined });
  const { id } = plan.options.dry_run ? current : draft;
  return { action: "update", kind: current.kind, key, id, fields, diff };
}

async function changedSettings<T extends AnyRecord>(plan: Plan, revised: Revision<T>): Promise<string[]> {
  const { current, draft, entry, redraft } = revised;
  const [before, after] = await Promise.all([plan.settings(current), plan.settings(draft)]);
  requireEffect(entry, after);
  const secrets = canonicalJson(secretsOf(plan.project, current));
  const hasOtherSecrets = (record: T): boolean => canonicalJson(secretsOf(plan.project, record)) !== secrets;
  const isSecretNew = hasOtherSecrets(draft);

  async function isChanged(field: string): Promise<boolean> {
    if (canonicalJson(before[field]) !== canonicalJson(after[field])) return true;
    if (!isSecretNew || !holdsMask(after[field]) || !entry[field]) return false;
    // A new secret has the same mask as the old one. Giving its field alone shows whether it is this one.
    try {
      return hasOtherSecrets(await redraft({ [field]: entry[field] }));
    } catch (error) {
      if (error instanceof Refusal) return true;
      throw error;
    }
  }
  const fields = Object.keys(after);
  const changed = await Promise.all(fields.map(isChanged));
  return fields.filter((_, index) => changed[index]);
}

/** Refuses a setting that would be dropped because the document leaves out another that it depends on. */
function requireEffect(entry: Settings, after: Settings): void {
  const isLost = (field: string): boolean =>
    after[field] === null && ["string", "number"].includes(typeof entry[field]);
  const lost = Object.keys(after).find(isLost);
  if (lost) throw invalid(lost, "has no effect without a setting that is left out");
}

/** A viewer sees no credential, so this is safe to print. */
async function diffOf(
  plan: Plan,
  fields: string[],
  current: AnyRecord | undefined,
  draft: AnyRecord,
): Promise<Change["diff"]> {
  if (!plan.options.dry_run) return undefined;
  const shown = async (record: AnyRecord): Promise<Settings> => ({
    ...(await plan.settings(record, "viewer")),
    key: record.key,
    manager: record.manager,
    retiring: record.retiredAt !== undefined,
  });
  const [before, after] = [current && (await shown(current)), await shown(draft)];
  return Object.fromEntries(
    fields.map((field) => [field, { from: before?.[field] ?? null, to: after[field] ?? null }]),
  );
}
