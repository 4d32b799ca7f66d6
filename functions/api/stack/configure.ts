/** Applies a stack's declaration with the planner. The stack is the manager of its records. */

import { Refusal } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { auditedAs } from "../../core/team/audit/audited-store.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import { applyConfiguration } from "../configuration/apply.ts";
import { type Options, refusalOf } from "../configuration/plan.ts";
import { type Change, KINDS } from "../configuration/schema.ts";
import type { AnyRecord } from "../configuration/settings.ts";
import { releaseAdopted } from "./adoption.ts";
import { declarationsOf, withRemovedSettings } from "./declaration.ts";
import { holdBacklogs, requireGrantsKept } from "./lost-grants.ts";
import type { Declaration, StackRequest, Success } from "./protocol.ts";
import { fillInSecrets, withoutSecrets } from "./secrets.ts";
import { statusOf } from "./stack-status.ts";

type Document = Declaration["document"];

export async function configure(request: StackRequest, project: Project, organisation: Organisation): Promise<Success> {
  const { wanted, earlier } = declarationsOf(request);
  const secrets = await fillInSecrets(project.runtime, wanted);
  const status = await statusOf(request.StackId).catch(() => undefined);
  // A deployment can still roll back, and a deleted stack's data can be adopted. Only the clean-up after a successful
  // update is final: it sends a Delete when the app has stopped declaring anything.
  const mayReturn = request.RequestType !== "Delete" || status !== "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS";
  const stackName = request.StackId.split("/")[1];
  // With the logical id, so that the Delete of a renamed resource cannot prune what its successor has applied.
  const manager = `stack:${stackName}/${request.LogicalResourceId}`;
  const audited = auditedAs(project, { type: "stack", id: manager, name: `Stack ${stackName}` });
  const options: Options = {
    manager,
    organisation,
    prune: true,
    take_over: true,
    // A deleted source would come back with another URL, and a destination with another signing secret.
    keeps: ({ kind, key = "" }) => mayReturn && Object.hasOwn(earlier[`${kind}s`], key),
  };
  try {
    const dropped = await droppedRecords(project, earlier, wanted.document);
    // If the status is unknown, a record that stays in use is the lesser harm.
    const isRollback = status === undefined || status.includes("ROLLBACK");
    if (isRollback) await releaseAdopted(audited, manager, dropped);
    else if (request.RequestType === "Update") await requireGrantsKept(project, manager, dropped);
    const success = await apply(audited, withRemovedSettings(wanted.document, earlier), options);
    const isDelete = request.RequestType === "Delete";
    if (isRollback || isDelete) await holdBacklogs(audited, manager, dropped, { isDelete });
    return success;
  } catch (error) {
    const { message, stack = message } = error as Error;
    if (!(error instanceof Refusal)) project.runtime.log.error("fault", { stack: withoutSecrets(stack, secrets) });
    throw new Error(withoutSecrets(message, secrets));
  }
}

async function apply(project: Project, document: object, options: Options): Promise<Success> {
  const { changes } = await applyConfiguration(project, document, { ...options, dry_run: true });
  const objections = changes.flatMap(objectionsTo);
  if (objections.length > 0) throw refusalOf("validation_failed", objections);
  // It has no deadline, so one call is complete.
  const { kept } = await applyConfiguration(project, document, options);
  return { notice: kept.map(({ kind, key, reason }) => `Kept ${kind}s.${key}. ${reason}`).join(" ") };
}

/** What the planner would do, and a deployment must not. It takes over only what another manager has given up. */
function objectionsTo({ action, kind, key, fields, diff }: Change): [field: string, problem: string][] {
  if (action !== "update") return [];
  const holder = diff?.manager?.from;
  if (holder && !fields.includes("retiring")) {
    return [[`${kind}s.${key}`, `is managed by "${holder}". Use another key, or remove it there first`]];
  }
  const problem = "would cancel unfinished deliveries if it changed. Change it in the app first, and then here";
  return kind === "connection" && fields.includes("tenant") ? [[`connections.${key}.tenant`, problem]] : [];
}

/** The stored records that the stack declared before this request, and no longer does. */
async function droppedRecords(project: Project, earlier: Document, wanted: Document): Promise<AnyRecord[]> {
  const ofEachKind = KINDS.map(async (kind): Promise<AnyRecord[]> => {
    const holders = await project[`${kind}s`].keys.holders();
    const keys = Object.keys(earlier[`${kind}s`]).filter((key) => !Object.hasOwn(wanted[`${kind}s`], key));
    return keys.flatMap((key): AnyRecord | [] => holders.get(key) ?? []);
  });
  return (await Promise.all(ofEachKind)).flat();
}
