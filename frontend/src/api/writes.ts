/**
 * Remembers writes, so that trying one again sends the same idempotency key. A write is the same if its project,
 * route and body are. The memory belongs to the page, so it outlives a dialog that is closed and opened again.
 */
import { newIdempotencyKey } from "../../../lib/client/transport.ts";

interface Write {
  key: string;
  route: string;
  isAnswered: boolean;
}

const writes = new Map<string, Write>();
let inFlight = 0;

export interface StartedWrite {
  key: string;
  /** It has been sent before, and may have been carried out then. */
  isRepeat: boolean;
  end(isAnswered: boolean): void;
}

export function startWrite(route: string, content: unknown): StartedWrite {
  const identity = JSON.stringify([route, content]);
  const earlier = writes.get(identity);
  const key = earlier?.key ?? newIdempotencyKey();
  inFlight++;
  return {
    key,
    isRepeat: earlier !== undefined,
    end(isAnswered) {
      inFlight--;
      writes.set(identity, { key, route, isAnswered });
    },
  };
}

export function isWriting(): boolean {
  return inFlight > 0;
}

/**
 * Forgets the keys of an action whose outcome is known, so that doing it again counts as a new request. A success also
 * forgets unanswered writes to other routes: after Pause (reply lost) and Resume, the next Pause must really pause.
 */
export function forgetWrites({ succeeded }: { succeeded: boolean }): void {
  const answered = new Set([...writes.values()].flatMap(({ route, isAnswered }) => (isAnswered ? route : [])));
  for (const [identity, { route, isAnswered }] of writes) {
    if (isAnswered || (succeeded && answered.size > 0 && !answered.has(route))) writes.delete(identity);
  }
}
