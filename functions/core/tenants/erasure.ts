/**
 * Erases a tenant. Marking its record ends its sessions and starts the job, in one write. The job then goes through:
 *
 * 1. `endpoints`: deletes its connections, its destinations and its own partition. From here on its id is free.
 * 2. `recent`: indexes any of its events whose entry a crash has left unwritten, since the next phase finds them by the
 *    index.
 * 3. `events`: erases them. It first waits for the length of one lease, after which no worker can still be acting on a
 *    connection that it read before phase 1. A worker that records an attempt even later finds the event gone, and
 *    starts a job to remove what it wrote.
 * 4. `record`: removes the record.
 *
 * The cursor is the phase's name, the time at which the endpoints were gone, and the place in the phase. Phases 2 and
 * 3 go straight on to the next when they find nothing left, which saves storing a cursor in between.
 */
import pMap from "p-map";
import { deleteConnection } from "../deliveries/connection-changes.ts";
import { tenantTerm } from "../events/terms.ts";
import { unlist, withoutFilter } from "../history/bulk-phases.ts";
import { eraseEvents } from "../history/erase.ts";
import { rowsWith } from "../history/look-up.ts";
import { LONGEST_REQUEST, SECOND } from "../platform/clock.ts";
import { type Job, newJob, type Progress } from "../work/job.ts";
import type { JobType } from "../work/job-runner.ts";
import { LEASE } from "../work/lease.ts";
import { flushOutbox, withJobs } from "../work/outbox.ts";
import { deleteUnused, headersByAuthor } from "./endpoints.ts";
import { TenantScope } from "./scope-store.ts";
import type { Tenant } from "./tenant-store.ts";

export interface ErasureTask {
  type: "erase_tenant";
  /** Emptied when the job ends. */
  filter: { tenant?: string };
}

type ErasureJob = Job<ErasureTask>;

/** `since` is when the endpoints were gone, and `place` is where the phase goes on. */
type Phase = (scope: TenantScope, job: ErasureJob, since: number, place?: string) => Promise<Progress>;

const PHASES: Record<string, Phase> = {
  endpoints: eraseEndpoints,
  recent: indexRecent,
  events: eraseTenantEvents,
  record: eraseRecord,
};

export const TENANT_ERASURE_JOB: JobType<ErasureTask> = {
  async step(project, job) {
    const { tenant } = job.task.filter;
    const [phase = "", since, place] = (job.cursor ?? "endpoints").split(" ");
    if (tenant === undefined) return {};
    return (await PHASES[phase]?.(new TenantScope(project, tenant), job, Number(since), place)) ?? {};
  },
  endedTask: withoutFilter,
  afterEnd: unlist,
};

/** Gives the stored job, for the caller to run. If an erasure has begun already, it is that one's. */
export async function beginErasure(
  { project, tenantId }: TenantScope,
  callId: string,
  check: (current: Tenant) => void,
): Promise<ErasureJob | undefined> {
  const { tenants, jobs } = project;
  const id = project.runtime.ids.short("job", callId);
  const job = newJob<ErasureTask>(project, { type: "erase_tenant", filter: { tenant: tenantId } }, id);
  const marked = await tenants.change(tenantId, async (stored = tenants.blank(tenantId)) => {
    if (stored.erasure) return undefined;
    check(stored);
    await project.bulkJobs.add(id);
    return withJobs(project, { ...tenants.blank(tenantId), erasure: { jobId: id } }, job);
  });
  const record = marked ?? (await tenants.getEvenIfErased(tenantId));
  // Stored before the outbox is emptied, so that no worker is woken to race the caller for the first step.
  if (marked) await jobs.ensure(job);
  await flushOutbox(project, record);
  return record?.erasure && jobs.get<ErasureTask>(record.erasure.jobId);
}

async function eraseEndpoints(scope: TenantScope, job: ErasureJob): Promise<Progress> {
  const { project, tenantId } = scope;
  const { connections, tenants } = project;
  const { erasure } = (await tenants.getEvenIfErased(tenantId)) ?? {};
  // If the id is free, this step has run before, and whatever has the id now is a new tenant's.
  if (erasure?.jobId === job.id && !erasure.isIdFree) {
    // Asked first, so that a connection which lands meanwhile is seen by one of the two reads.
    const mayGrow = await connections.mayGainTenant(tenantId);
    const live = await connections.ofTenant(tenantId);
    await pMap(live.slice(0, project.runtime.pageSizes.disconnect), async ({ id, destinationId }) => {
      await scope.own("destination", destinationId);
      await deleteConnection(project, id, destinationId);
    });
    if (mayGrow) return { cursor: "endpoints", notBefore: project.now() + SECOND };
    if ((await connections.ofTenant(tenantId)).length > 0) return { cursor: "endpoints" };

    await deleteUnused(scope, () => true);
    await pMap(await scope.belongings("destination"), ({ id }) => disownShared(scope, id));
    await scope.clear();
    await tenants.change(tenantId, (stored) =>
      stored?.erasure?.jobId === job.id ? { ...stored, erasure: { jobId: job.id, isIdFree: true } } : undefined,
    );
  }
  return { cursor: `recent ${project.now()}` };
}

/**
 * A destination that other connections also use must stay. It loses all that was the tenant's, but may still reach only
 * the addresses that tenants may, since a tenant chose its URL.
 */
async function disownShared({ project, tenantId }: TenantScope, id: string): Promise<void> {
  await project.destinations.change(id, (destination) => {
    if (destination.tenant !== tenantId) return undefined;
    const secrets = project.open("destination", destination.secrets);
    const kept = { ...secrets, headers: headersByAuthor(secrets).operator, ofTenant: undefined };
    const name = destination.name.replace(` (${tenantId})`, "");
    return { ...destination, name, tenant: "", secrets: project.seal("destination", kept) };
  });
}

/** An entry can be missing only while its event's slice is marked. A step takes one slice. */
async function indexRecent(scope: TenantScope, job: ErasureJob, since: number, after = "-1"): Promise<Progress> {
  const { project, tenantId } = scope;
  const term = tenantTerm(project, tenantId);
  for await (const { start, partition } of project.slices.marked()) {
    if (partition !== undefined || start <= Number(after) || start > job.createdAt) continue;
    const span = { from: start, to: start + project.slices.length - 1 };
    await pMap(await project.layout.partitions(span.to), async (each) => {
      for await (const { id, item } of project.log.outlines(each, span)) {
        if (item?.terms?.includes(term)) await project.index.add({ sk: id, terms: [term] });
      }
    });
    return { cursor: `recent ${since} ${start}` };
  }
  return eraseTenantEvents(scope, job, since);
}

async function eraseTenantEvents(scope: TenantScope, job: ErasureJob, since: number, after = ""): Promise<Progress> {
  const { project, tenantId } = scope;
  const span = { to: await lastArrival(scope, job), after: after || undefined };
  const { done, value: batch } = await rowsWith(project, { tenant: tenantId }, span).next();
  if (done) return eraseRecord(scope, job);

  const here = `events ${since} ${after}`;
  if (batch.rows.length > 0 && project.now() < since + LEASE) return { cursor: here, notBefore: since + LEASE };
  const isErased = await eraseEvents(project, batch.rows, tenantTerm(project, tenantId));
  if (!isErased) return { cursor: here, notBefore: project.now() + SECOND };
  return { cursor: `events ${since} ${batch.reached}`, enqueued: batch.rows.filter(({ item }) => item).length };
}

/**
 * Events up to this time are erased. That includes those of calls that were under way when the tenant was deleted, but
 * none of a new tenant with the same id.
 */
async function lastArrival({ project, tenantId }: TenantScope, job: ErasureJob): Promise<number> {
  const latest = Math.min(project.now(), job.createdAt + LONGEST_REQUEST);
  const successor = await project.tenants.get(tenantId);
  return successor ? Math.min(latest, successor.createdAt - 1) : latest;
}

async function eraseRecord(scope: TenantScope, job: ErasureJob): Promise<Progress> {
  const { project, tenantId } = scope;
  // Calls and alerts that were under way may have written there since.
  if (!(await project.tenants.get(tenantId))) await scope.clear();
  await project.tenants.purge(tenantId, job.id);
  return {};
}
