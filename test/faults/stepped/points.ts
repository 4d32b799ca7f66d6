/**
 * A journey runs once to learn its AWS calls, and then once for each point: a mishap just before or after one call.
 * Where all partitions of the log or of an index are read at once, the first read stands for the rest.
 *
 * A run fails, under a name such as `After a crash before deliver SendMessageBatch #1`, unless all of these hold:
 *
 * - The point was reached.
 * - The journey's own checks pass. They see only the answers, the receivers and the API.
 * - The receivers got a repeat of exactly those attempts that the API did not list at the time of the mishap.
 * - No work is left once the scheduled tasks, run 90 seconds apart, find nothing more.
 * - No fault was logged.
 *
 * The first run has no scheduled task to make up for a lost message. Each later run has one mishap, and only one
 * instance works at a time. Races between running workers are left to `outages.test.ts` and `kill.test.ts`.
 */

import { describe, expect, test } from "vitest";
import { once } from "../../../functions/core/platform/once.ts";
import { ROUTES } from "../../../lib/topology.ts";
import type { AwsCall } from "../../support/aws-calls.ts";
import { attributesOf, entersPaceLane, isPaceEntry, readsLaterPartition, wakesLane } from "../../support/inspector.ts";
import type { Received } from "../../support/receiver.ts";
import { seeded } from "../../support/samples.ts";
import { type Mishap, type Stage, startDeployment } from "./deployment.ts";
import type { Moment } from "./instance.ts";
import type { Journey, Step } from "./journey.ts";

/** Of each journey's points, unless FAULT_POINTS is `all` or a part of their names. */
const SAMPLE = 1;

const UNREACHED = "whether the point was reached";

interface Call {
  /** The same in every run of a journey. */
  name: string;
  user: string;
  isRead: boolean;
}

interface Point {
  kind: Mishap["kind"];
  moment: Moment;
  call: string;
}

/** A journey's crashes and its stalls are at the same calls, so those are learnt once. */
const callsOf = new Map<Journey, Call[]>();

/** Declares two tests for each journey. */
export function testJourneys(journeys: Record<string, Journey>) {
  describe.for(Object.entries(journeys))("%s", { timeout: 900_000 }, ([, journey]) => {
    test("a crash loses nothing, sticks nowhere and repeats only what went unrecorded", () =>
      survivesEveryPoint(journey, "crash"));
    test("a function that stalls past its lease and goes on loses nothing, breaks no order and sends nothing more", () =>
      survivesEveryPoint(journey, "stall"));
  });
}

/** The runs share one deployment, unless `stageFor` gives each its own. It gets the name of the run's point. */
export async function survivesEveryPoint(
  journey: Journey,
  mishap: "crash" | "stall",
  stageFor: (point: string) => Promise<Stage> = once(startDeployment),
) {
  if (!callsOf.has(journey)) callsOf.set(journey, await run(await stageFor("none"), journey));
  const points = callsOf.get(journey).flatMap((call) => pointsAt(call, mishap));
  expect(points.length).toBeGreaterThan(10);
  for (const point of chosen(points)) {
    for (let tries = 1, isDone = false; !isDone; tries++) {
      isDone = await run(await stageFor(nameOf(point)), journey, point).then(
        () => true,
        (cause) => {
          if (cause.message.startsWith(UNREACHED) && marksWholeSlice(point) && tries < 6) return false;
          throw new Error(`After a ${nameOf(point)}: ${cause.message}`, { cause });
        },
      );
    }
  }
}

/** A worker does that for its second late event, unless the two share a partition, as one pair in sixteen does. */
const marksWholeSlice = ({ call }: Point) => call.includes("#until = :until") && !call.includes("#partition");

function pointsAt({ name, user, isRead }: Call, mishap: "crash" | "stall"): Point[] {
  // A read changes nothing. What matters is that a stalled instance goes on with the old answer.
  const moments: Moment[] = isRead ? ["after"] : ["before", "after"];
  // After a brief stall, a function answers its caller while others are still at work on what it began.
  const hasCaller = ROUTES.some(({ target }) => target === user);
  const kinds: Point["kind"][] = mishap === "stall" && hasCaller ? ["stall", "brief stall"] : [mishap];
  return kinds.flatMap((kind) => moments.map((moment) => ({ kind, moment, call: name })));
}

const nameOf = ({ kind, moment, call }: Point) => `${kind} ${moment} ${call}`;

function chosen(points: Point[]) {
  const wanted = process.env.FAULT_POINTS;
  if (wanted) return wanted === "all" ? points : points.filter((point) => nameOf(point).includes(wanted));
  // By name, because calls that are made together may be learnt in either order.
  const rank = (point: Point) => seeded(nameOf(point))();
  return points.toSorted((a, b) => rank(a) - rank(b)).slice(0, SAMPLE);
}

/** Gives the calls that were made before any mishap. */
async function run({ deployment, api }: Stage, journey: Journey, point?: Point) {
  deployment.reset();
  const {
    receivers,
    steps,
    longestWait = 0,
    reaches = [],
    prunes,
    checkMidway,
    check,
  } = await journey(api, deployment);
  deployment.longestWait = longestWait;
  await deployment.drain();

  const received = () => receivers.flatMap(({ requests }) => requests);
  const calls: Call[] = [];
  let isHalfParked = false;
  let midway: Promise<unknown> | undefined;
  let unrecorded: string[] | undefined;
  deployment.mishap = {
    kind: point?.kind,
    at(call) {
      if (readsLaterPartition(call)) return undefined;
      const label = labelOf(call);
      const name = `${label} #${calls.filter((each) => each.name.startsWith(`${label} #`)).length + 1}`;
      calls.push({ name, user: call.user, isRead: /Get|Query|List/.test(call.command) });
      if (name !== point?.call) return undefined;
      isHalfParked = point.kind === "crash" && (point.moment === "after" ? entersPaceLane(call) : wakesLane(call));
      return point.moment;
    },
    async onHalt() {
      midway = Promise.try(() => checkMidway?.());
      await Promise.allSettled([midway]);
      unrecorded = prunes ? [] : await unrecordedAmong(received(), api);
    },
  };

  const answers = [];
  for (const step of steps) answers.push(await answerTo(step, deployment));
  await deployment.drain();
  deployment.mishap = undefined;
  expect(unrecorded !== undefined, UNREACHED).toBe(point !== undefined);
  if (!point) for (const call of reaches) expect(calls.map(({ name }) => name).join("\n")).toContain(call);
  // A crash between a pace entry and its lane's wake leaves that entry, which the lane removes when it next runs.
  const stuck = async () =>
    (await deployment.unfinishedWork()).filter((item, index) => !(isHalfParked && index === 0 && isPaceEntry(item)));
  expect(await stuck(), "work that is stuck").toEqual([]);

  await deployment.redeliver();
  expect(await stuck(), "work that an old message left").toEqual([]);
  await midway;
  await check(answers);
  expect(deployment.faults).toEqual([]);
  const attempts = received().map(({ headers }) => attemptOf(headers));
  const repeats = attempts.filter((attempt, index) => attempts.indexOf(attempt) < index);
  expect(repeats, "only a request whose outcome went unrecorded is repeated").toEqual(unrecorded ?? []);
  return calls;
}

const attemptOf = (headers: object) => `${headers["webhook-id"]} ${headers["x-hookrail-attempt"]}`;

/** The attempts that a receiver has got and the API does not list. */
async function unrecordedAmong(requests: Received[], api: Stage["api"]) {
  const recorded = [];
  for (const id of new Set(requests.map(({ headers }) => headers["x-hookrail-event-id"] as string))) {
    recorded.push(...(await api.attempts(id)).map(({ request_headers }) => attemptOf(request_headers)));
  }
  return requests.map(({ headers }) => attemptOf(headers)).filter((attempt) => !recorded.includes(attempt));
}

/** The first repeat comes at once, and the second when all that the mishap left behind has been dealt with. */
async function answerTo(step: Step, deployment: Stage["deployment"]) {
  for (let tries = 1; ; tries++) {
    const answer = await step();
    if (answer.status < 500 && answer.status !== 409) return answer;
    expect(tries, `The answer is still ${answer.status}`).toBeLessThan(3);
    if (tries === 2) await deployment.drain();
  }
}

/** Who makes the call, and for a write which attributes it touches. */
function labelOf(call: AwsCall) {
  const attributes = attributesOf(call);
  return [call.user, call.command, ...(attributes ? [`(${attributes})`] : [])].join(" ");
}
