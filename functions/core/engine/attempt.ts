/** One attempt, under a lease: prepare the message, hand it to a transport, and record what came of it. */
import { askedWait } from "../config/retry-policy.ts";
import { type Delivery, isFinished, isInHoldLane } from "../deliveries/delivery.ts";
import { moveAsHolder, settle } from "../deliveries/moves.ts";
import { giveUpPlace, holdDestination, takePermit } from "../deliveries/throttling.ts";
import { cancelled, released, scheduled } from "../deliveries/transitions.ts";
import type { Event } from "../events/event.ts";
import type { Failure } from "../http/failure.ts";
import { enclose, replyRecord } from "../payload/envelope.ts";
import { preparePayload } from "../payload/prepare.ts";
import { SandboxBusyError } from "../payload/sandbox/pool.ts";
import { CANCELLED } from "../payload/transform.ts";
import { MINUTE, SECOND } from "../platform/clock.ts";
import { runningTime, startDeadline } from "../platform/running-time.ts";
import { bestEffort } from "../platform/runtime.ts";
import type { Project } from "../project.ts";
import { HANDED_OVER, type Transport } from "../transports/transport.ts";
import { Lease, LeaseLapsedError } from "../work/lease.ts";
import { admitReply } from "./bot-reply.ts";
import { conclude, type Outcome } from "./conclude.ts";
import { recordFault } from "./fault.ts";
import { recordHealth } from "./health.ts";
import { roomToRecord } from "./large-replies.ts";
import type { Subject } from "./subject.ts";

export interface Result {
  /** The delivery, without its lease, if its destination's limits had no room for it. */
  unsent?: Delivery;
  failure?: Failure;
}

const NO_ROOM = "no room";

const POSTPONE = { least: 5 * SECOND, most: 10 * MINUTE };

/** The caller has stored the lease that `subject.delivery` carries. */
export async function attempt(project: Project, subject: Subject, transport: Transport): Promise<Result> {
  const { delivery, event } = subject;
  await using lease = new Lease(project.runtime, delivery, subject.readAt);
  await using untilRecorded = new AsyncDisposableStack();
  try {
    const outcome = await exchange(project, subject, transport, lease, untilRecorded);
    if (outcome === HANDED_OVER) return {};
    if (outcome === CANCELLED) {
      await moveAsHolder(project, delivery, cancelled(delivery, "transform", project.now()));
      return {};
    }
    if (outcome === NO_ROOM) {
      const unsent = await project.deliveries.saveAsHolder(delivery, released(delivery, project.now()));
      if (!unsent || !isFinished(unsent)) return { unsent };
      // Someone has cancelled it meanwhile.
      await settle(project, unsent);
      return {};
    }
    const { failure } = outcome.details;
    subject.pacer?.onAttempt(!failure);
    // Health comes first, so that whoever sees the outcome also sees its effect.
    const isGone = transport.isSupervised && (await recordHealth(project, subject, outcome, lease));
    await conclude(project, subject, transport, { ...outcome, isGone });
    return { failure };
  } catch (error) {
    const now = project.now();
    if (error instanceof SandboxBusyError) await moveAsHolder(project, delivery, postponed(delivery, event, now));
    else if (error instanceof LeaseLapsedError) await moveAsHolder(project, delivery, released(delivery, now));
    else await recordFault(project, delivery, error);
    return {};
  }
}

async function exchange(
  project: Project,
  { route, item, event, delivery, pacer }: Subject,
  transport: Transport,
  lease: Lease,
  untilRecorded: AsyncDisposableStack,
): Promise<Outcome | typeof NO_ROOM | typeof HANDED_OVER | typeof CANCELLED> {
  const { destination } = route;
  const beforeSending = (): void => lease.throwIfLapsed();
  // A request that is still uploading when another worker takes over could arrive after that worker's next one.
  const within = (ms: number): AbortSignal => untilRecorded.use(startDeadline(ms, lease.lost)).signal;
  const timeout = destination.timeoutSeconds * SECOND;

  const body = await project.events.body(item);
  beforeSending();
  const preparedAt = project.now();
  const refetchDeadline =
    route.connection.refetch && within(Math.min(timeout, transport.longestPreparation ?? timeout));
  // A listener, and a backlog that leaves one at a time, must keep their order, so they wait for the sandbox however long that takes.
  const canPostpone = transport.isSupervised && (pacer !== undefined || !isInHoldLane(delivery));
  const options = { canPostpone, secrets: project.events.secretsIn(item) };
  const payload = await preparePayload(project, route, event, body, refetchDeadline ?? lease.lost, options);
  if (payload === CANCELLED || "code" in payload) {
    await bestEffort(project.runtime, giveUpPlace(project, destination, delivery.parkedIn));
  }
  if (payload === CANCELLED) return payload;
  if ("code" in payload) return { details: { at: preparedAt, requestHeaders: {}, failure: payload } };

  // The permit comes first, because it can be given back and a place in the rate limit's window cannot.
  const permit = untilRecorded.use(await takePermit(project, destination, delivery.parkedIn, pacer?.runnerId));
  if (!permit) return NO_ROOM;
  if (destination.rateLimit && !(await project.rateWindows.grant(destination.id, destination.rateLimit)))
    return NO_ROOM;
  const at = project.now();
  if (at > permit.startBy) return NO_ROOM;
  const envelope = enclose(project, route, { event, body, delivery }, payload);
  const startedAt = runningTime();
  // The refetch and the request share the timeout. Waiting for the sandbox is not the destination's doing.
  const deadline = within(Math.max(0, Math.round(timeout - (payload.refetchMs ?? 0))));
  beforeSending();
  const sent = await transport.send(envelope, { deadline, beforeSending });
  if (sent === HANDED_OVER) return sent;

  const durationMs = Math.round(runningTime() - startedAt);
  const { reply, failure, requestHeaders = envelope.record.requestHeaders } = sent;
  const now = project.now();
  const asked = askedWait(reply, now);
  if (asked > 0) await bestEffort(project.runtime, holdDestination(project, destination, now + asked));
  untilRecorded.use(await roomToRecord(project.runtime, reply));
  const answered = replyRecord(envelope, reply, failure?.message);
  const secrets = [...(answered.secrets ?? []), ...options.secrets];
  if (reply && !failure && (await lease.confirm()))
    await admitReply(project, route, { event, delivery }, reply, secrets);
  return { reply, details: { at, durationMs, ...envelope.record, requestHeaders, ...answered, failure } };
}

/** Frees the worker, and uses no attempt. The wait grows with the event's age, so a long backlog does not churn. */
function postponed(delivery: Delivery, event: Event, now: number): Delivery {
  const longest = Math.min(now - (event.releasedAt ?? event.receivedAt), POSTPONE.most);
  return scheduled(delivery, now + POSTPONE.least + Math.round(Math.random() * longest), now);
}
