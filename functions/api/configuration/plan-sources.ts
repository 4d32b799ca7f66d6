import type { Source } from "../../core/config/source.ts";
import { found, invalid } from "../../core/platform/refusal.ts";
import { missingSetting } from "../../core/providers/account.ts";
import { presetOf } from "../../core/providers/catalogue.ts";
import { checkSubscribers } from "../connections/subscriptions.ts";
import { createInProject } from "../http/creation.ts";
import { draftSource, updateSource } from "../sources/commands.ts";
import { edited } from "../sources/input.ts";
import { catalogueChanges, saveCatalogue } from "./catalogue.ts";
import { creation, revision } from "./changes.ts";
import type { Plan, Step } from "./plan.ts";
import { plannedProject } from "./planned-project.ts";

export function planSources(plan: Plan): Promise<Step[]> {
  return plan.checkEach("source", plan.keysOf("source"), (key) => planSource(plan, key));
}

/** Call it once the connections are planned. It covers those that the document does not have. */
export async function checkOtherSubscribers(plan: Plan): Promise<void> {
  const planned = plannedProject(plan);
  await plan.checkEach("source", plan.keysOf("source"), async (key) => {
    const [current, draft] = [plan.stored.source.get(key), plan.planned.source.get(key)];
    if (current && draft) await checkSubscribers(planned, current, draft);
  });
}

async function planSource(plan: Plan, key: string): Promise<Step | undefined> {
  const { project, manager } = plan;
  const current = plan.stored.source.get(key);
  const entry = await plan.entry("source", key, current);
  const { catalogue, ...settings } = entry;
  const given = { ...settings, key, manager };
  const draft = current
    ? edited(project, current, given)
    : draftSource(project, given, await plan.position("source", key));
  const awaited = awaitedSetting(plan, draft);
  if (awaited && !(current && awaitedSetting(plan, current))) {
    throw invalid(awaited, "is required, because the source has a provider or verification settings");
  }
  const described = await catalogueChanges(project, draft, catalogue);
  const change = current
    ? await revision(plan, key, {
        current,
        draft,
        entry,
        redraft: (one) => edited(project, current, one),
        otherFields: described.length > 0 ? ["catalogue"] : [],
      })
    : await creation(plan, key, draft, entry);
  plan.add("source", key, change ? draft : (current ?? draft));

  async function run(): Promise<void> {
    if (current) found(await updateSource(plannedProject(plan), current.id, () => given), "Source");
    else await createInProject(plan.options.organisation, project.sources, draft);
    await saveCatalogue(project, draft.id, described);
  }
  return change && { kind: "source", key, change, run };
}

/** Without it a source looks verified, but refuses every webhook or checks none. */
function awaitedSetting({ project }: Plan, { provider, hmac, account, secrets }: Source): string | undefined {
  if (presetOf(provider)?.sendsSecret) return undefined;
  const isVerified = provider !== undefined || Object.values(hmac).some((setting) => setting !== undefined);
  return isVerified ? missingSetting(presetOf(provider), { ...project.open("source", secrets), account }) : undefined;
}
