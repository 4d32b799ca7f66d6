/**
 * Makes a project's sources, destinations and connections what a document says. All of it is planned and checked before
 * anything is written. No progress is stored: each run plans from what it finds, so it finishes one that was cut off.
 */
import pMap from "p-map";
import { Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { validate } from "../http/input.ts";
import { AT_ONCE, type Options, Plan, problemsIn, refusalOf, type Step } from "./plan.ts";
import { planConnections } from "./plan-connections.ts";
import { planDestinations } from "./plan-destinations.ts";
import { checkOtherSubscribers, planSources } from "./plan-sources.ts";
import { type Pruned, prune } from "./prune.ts";
import { type Change, Document, KINDS, type Kind } from "./schema.ts";

export interface Applied extends Pruned {
  /** The id of each of the document's records, by its key. They all exist once an apply is `complete`. */
  ids: Record<`${Kind}s`, Record<string, string>>;
}

/** A checked step is refused only if someone else has changed the project meanwhile. Then all is planned again. */
const MAX_PLANS = 5;

export async function applyConfiguration(project: Project, given: unknown, options: Options = {}): Promise<Applied> {
  const document = validate(Document, given);
  const made = new Map<string, Change>();
  for (let plans = 1; ; plans++) {
    const plan = await Plan.open(project, document, options);
    const waves = await stepsOf(plan);
    const { isDone, refused } = await carryOut(plan, waves, made);
    if (refused.length > 0 && plans === MAX_PLANS) throw refusalOf("in_progress", refused);
    if (refused.length > 0 && !plan.isLate()) continue;

    // An earlier run may have died after its last change, and before it told the other instances to drop their caches.
    if (!options.dry_run) await project.cache.raiseVersion();
    const hasPruning = KINDS.some((kind) => plan.pruned(kind).length > 0);
    const stops = !isDone || (hasPruning && made.size > 0 && plan.isLate());
    const pruned = stops ? { changes: [], kept: [], complete: false } : await prune(plan);
    return { ...pruned, changes: [...made.values(), ...pruned.changes], ids: idsOf(plan) };
  }
}

/** In waves, each of which must end before the next begins. */
async function stepsOf(plan: Plan): Promise<Step[][]> {
  const sources = await planSources(plan);
  const { saves, removals, successors } = await planDestinations(plan);
  const connections = await planConnections(plan, successors);
  await checkOtherSubscribers(plan);
  plan.refuseProblems();
  return [[...sources, ...saves], ...connections, removals];
}

async function carryOut(
  plan: Plan,
  waves: Step[][],
  made: Map<string, Change>,
): Promise<{ isDone: boolean; refused: [string, string][] }> {
  const refused: [string, string][] = [];
  const faults: unknown[] = [];
  let begun = 0;
  let isDone = true;

  async function take({ kind, key, run }: Step): Promise<boolean> {
    // The first steps always run, so that a call whose planning used up its time still makes progress.
    if (begun++ >= AT_ONCE.concurrency && plan.isLate()) isDone = false;
    if (!isDone) return false;
    try {
      if (!plan.options.dry_run) await run();
      return true;
    } catch (error) {
      if (error instanceof Refusal) refused.push(...problemsIn(kind, key, error));
      else faults.push(error);
      if (faults.length > 0) isDone = false;
      return false;
    }
  }

  for (const wave of waves) {
    const taken = await pMap(wave, take, AT_ONCE);
    // Only now that the other steps have ended, so that none goes on after the reply.
    if (faults.length > 0) throw faults[0];
    for (const { kind, key, change } of wave.filter((_, index) => taken[index])) {
      if (change && !made.has(`${kind} ${key}`)) made.set(`${kind} ${key}`, change);
    }
    if (refused.length > 0 || !isDone) return { isDone: false, refused };
  }
  return { isDone, refused };
}

function idsOf({ planned }: Plan): Applied["ids"] {
  const ids = (kind: Kind): object => Object.fromEntries([...planned[kind]].map(([key, { id }]) => [key, id]));
  return Object.fromEntries(KINDS.map((kind) => [`${kind}s`, ids(kind)])) as Applied["ids"];
}
