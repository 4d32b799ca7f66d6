/** The rules for one notice: one alert, on its way to one receiver. */
import { SECOND } from "../../core/platform/clock.ts";
import type { Organisation, ProjectItem } from "../../core/team/organisation-store.ts";

export const NOTICE_TIMEOUT = 10 * SECOND;

/** Mail gets more, because SES throttles a new account to one mail a second. */
const MAX_ATTEMPTS = { webhook: 3, mail: 5 };

export interface Notice {
  /** A member, or the tenant whose endpoint it is about. Absent for the alert webhook. */
  to?: { id: string; email: string } | "tenant";
  attempts: number;
  /** When it is tried again. */
  notBefore?: number;
}

export interface Audience {
  organisation: Organisation;
  /** Where it happened. */
  project?: ProjectItem;
}

export interface NoticeFailure {
  /** A code or a status, for the log: never an address or a URL. */
  reason: string;
  /** Another attempt would end the same way. */
  isFinal: boolean;
}

/** The notice as it is to be tried again, or undefined if it was sent or is given up. */
export function afterAttempt(notice: Notice, failure: NoticeFailure | undefined, now: number): Notice | undefined {
  const attempts = notice.attempts + 1;
  const isOver = !failure || failure.isFinal || attempts >= MAX_ATTEMPTS[notice.to ? "mail" : "webhook"];
  return isOver ? undefined : { ...notice, attempts, notBefore: now + 5 ** attempts * SECOND };
}
