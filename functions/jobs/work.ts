import { RELEASE_JOB } from "../core/admission/bulk-release.ts";
import { finishIntake } from "../core/admission/intake.ts";
import { splitPage } from "../core/admission/split.ts";
import { continueDisconnecting } from "../core/deliveries/connection-changes.ts";
import { isEngineKey, wake } from "../core/engine/wake.ts";
import type { Intake } from "../core/events/intake-store.ts";
import { backfillPage } from "../core/history/backfill.ts";
import { DELIVERIES_JOB } from "../core/history/bulk-deliveries.ts";
import { DISCARD_JOB } from "../core/history/bulk-discard.ts";
import { ERASE_JOB } from "../core/history/bulk-erase.ts";
import { eraseRemains } from "../core/history/erase.ts";
import { ownerOf } from "../core/platform/item.ts";
import type { WakeUp } from "../core/platform/queues.ts";
import type { Runtime } from "../core/platform/runtime.ts";
import { Project } from "../core/project.ts";
import { type Intent, settleOverdue } from "../core/team/audit/intent-store.ts";
import { TENANT_ERASURE_JOB } from "../core/tenants/erasure.ts";
import type { Worker } from "../core/work/consume.ts";
import type { Job, Task } from "../core/work/job.ts";
import { type JobType, runJob } from "../core/work/job-runner.ts";
import { flushOutbox } from "../core/work/outbox.ts";
import { announce } from "./alerts/announce.ts";
import { countDeaths } from "./alerts/deaths.ts";
import { prunePage } from "./prune/job.ts";
import { revisitPage, wakeLane } from "./revisit.ts";
import { rollPartition } from "./rollup.ts";

/** By the type of their task. */
const JOB_TYPES: Record<string, JobType<Task>> = {
  alert: { step: announce },
  backfill: { step: backfillPage },
  count_deaths: { step: countDeaths },
  cancel: DELIVERIES_JOB,
  discard: DISCARD_JOB,
  disconnect: { step: continueDisconnecting },
  erase: ERASE_JOB,
  erase_remains: { step: eraseRemains },
  erase_tenant: TENANT_ERASURE_JOB,
  prune: { step: prunePage },
  recount: { step: rollPartition },
  release: RELEASE_JOB,
  replay: DELIVERIES_JOB,
  retry: DELIVERIES_JOB,
  revisit: { step: revisitPage },
  split: { step: splitPage },
  wake: { step: wakeLane },
};

/** Whatever comes on the jobs queue: a heavy delivery or its lane, a job, or an item with an outbox. */
export async function work(runtime: Runtime, wakeUp: WakeUp, worker: Worker): Promise<void> {
  const project = new Project(runtime, ownerOf(wakeUp));
  if (isEngineKey(wakeUp)) return wake(project, wakeUp, worker);
  const item = await project.jobs.named(wakeUp);
  if (item?.kind === "intake") return finishIntake(project, item as Intake);
  if (item?.kind === "auditIntent") return settleOverdue(project, item as Intent);
  if (item?.kind !== "job") return flushOutbox(project, item);

  const job = item as Job;
  const type = JOB_TYPES[job.task.type];
  if (!type) throw new Error(`A newer Hookrail has started a job of the type ${job.task.type}`);
  await runJob(project, job, type);
}
