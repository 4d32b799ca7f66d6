import { randomBytes, randomInt } from "node:crypto";
import { decodeTime, encodeTime, monotonicFactory } from "ulidx";
import type { Clock } from "./clock.ts";
import { pooledRandomBytes } from "./random.ts";

/** Records that grow with traffic: a prefix and a ULID, so that they sort by arrival. */
type LogPrefix = "evt" | "qrn" | "alr" | "aud";

/** Everything else: 16 characters, which sort by creation and stay short in the keys of every event. */
type ShortPrefix = "org" | "prj" | "usr" | "key" | "inv" | "src" | "dst" | "job";

const SHORT = 16;
export const ULID_LENGTH = 26;
/** How much of a ULID is its time. */
export const TIME_LENGTH = 10;
const ULID = "[0-7][0-9A-HJKMNP-TV-Z]{25}";

export class Ids {
  readonly #clock: Clock;
  // Its default source asks the system for each character. `randomInt` draws from a pool.
  readonly #ulid = monotonicFactory(() => randomInt(32) / 32);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** A place in line, after every one that this instance has given out. */
  position(): string {
    return this.#ulid(this.#clock.now());
  }

  log(prefix: LogPrefix, position = this.position()): string {
    return `${prefix}_${position}`;
  }

  /** The same `position` gives the same id. */
  short(prefix: ShortPrefix | "con", position = this.position()): string {
    const ulid = position.toLowerCase();
    return `${prefix}_${ulid.slice(0, 10)}${ulid.slice(-6)}`;
  }

  /** A connection is stored beside its source, so its id ends in the source's. */
  connection(sourceId: string, position?: string): string {
    return this.short("con", position) + bare(sourceId);
  }
}

const WHOLE_ULID = new RegExp(`^${ULID}$`);
const SHORT_FORM = new RegExp(`^[0-9a-z]{${SHORT}}$`);

const FORMS: Record<string, RegExp | undefined> = {
  // A digit after the ULID names a further group of the log's partitions.
  evt: new RegExp(`^${ULID}[1-3]?$`),
  qrn: WHOLE_ULID,
  alr: WHOLE_ULID,
  aud: WHOLE_ULID,
  con: new RegExp(`^[0-9a-z]{${2 * SHORT}}$`),
};

/** Ids from outside pass through this before they become part of a key. */
export function isId(prefix: LogPrefix | ShortPrefix | "con", text: string): boolean {
  return text.startsWith(`${prefix}_`) && (FORMS[prefix] ?? SHORT_FORM).test(bare(text));
}

/** An id without its prefix. */
export function bare(id: string): string {
  return id.slice(4);
}

export function sourceIdOf(connectionId: string): string {
  return `src_${connectionId.slice(-SHORT)}`;
}

export function timeOf(logId: string): number {
  return decodeTime(bare(logId).slice(0, ULID_LENGTH));
}

/** Sorts before every id made at `time` or later, and after all earlier ones. */
export function idFloor(prefix: LogPrefix, time: number): string {
  return `${prefix}_${encodeTime(Math.min(Math.max(0, time), 2 ** 48 - 1), TIME_LENGTH)}`;
}

export function randomToken(bytes = 24): string {
  return pooledRandomBytes(bytes).toString("base64url");
}

/** The token names its project and source, so that ingest finds them, and their connections, in one read. */
export function newIngestToken(projectId: string, sourceId: string): string {
  return bare(projectId) + bare(sourceId) + randomBytes(16).toString("hex");
}

export function parseIngestToken(token: string): { projectId: string; sourceId: string } | undefined {
  if (!/^[0-9a-z]{64}$/.test(token)) return undefined;
  return { projectId: `prj_${token.slice(0, SHORT)}`, sourceId: `src_${token.slice(SHORT, 2 * SHORT)}` };
}
