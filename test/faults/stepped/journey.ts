/** What a journey is, and the checks that several share. The journeys themselves are in `test/faults/points`. */
import type { client } from "../../support/client.ts";
import type { Receiver } from "../../support/receiver.ts";
import type { Deployment } from "./deployment.ts";

export type Step = () => Promise<{ status: number }>;

interface Scene {
  receivers: Receiver[];
  /** The calls that a mishap may cut off. Each is repeated until it is answered, as a sender would. */
  steps: Step[];
  /** In milliseconds, if the settings make a delivery wait for more than a minute. */
  longestWait?: number;
  /** Its attempts were all recorded before the first step, and then go with their events. */
  prunes?: boolean;
  /** Runs at the mishap, before anything has made up for it. */
  checkMidway?(): unknown;
  /** How the names of some calls begin that it must make, so that it keeps to the path that it is named for. */
  reaches?: string[];
  /** Runs when all work has ended, with the answer to each step. */
  check(answers): unknown;
}

/** Sets the scene. The work that this causes is done before the first step. */
export type Journey = (api: ReturnType<typeof client>, deployment: Deployment) => Promise<Scene>;

export const headerOf = ({ requests }: Receiver, name: string) => requests.map(({ headers }) => headers[name]);
export const messagesAt = (receiver: Receiver) => new Set(headerOf(receiver, "webhook-id")).size;

/** A repeat may follow its original, but nothing may come between the two. */
export const withoutRuns = (values: unknown[]) => values.filter((value, index) => value !== values[index - 1]);

export const resuming = (api, { id }) => [() => api.call("PATCH", `/connections/${id}`, { status: "active" })];

export const statusesOf = async (api, source) =>
  (await api.all(`/events?source_id=${source.id}`)).map(({ status }) => status);
