/** The page or the invitation that someone was opening, kept in the browser while they sign in. */
import { landingPath } from "../../../functions/core/team/landing-path.ts";

/** The parameters of `/auth/github`. */
export type SignInIntent = Partial<Record<"next" | "invite" | "link", string>>;

const INTENT = "hookrail.intent";
const WANTED_PAGE = "hookrail.wanted_page";
const WANTED_FOR_MS = 3_600_000;

/** Kept for this tab alone. The server's copy ends after 30 minutes, or when another tab signs in. */
export function rememberIntent(intent: SignInIntent): void {
  sessionStorage.setItem(INTENT, JSON.stringify(intent));
}

export function lastIntent(): SignInIntent {
  return JSON.parse(sessionStorage.getItem(INTENT) ?? "{}");
}

/** Kept for all tabs, because a one-time link usually opens in a new one. */
export function rememberWantedPage(path: string): void {
  localStorage.setItem(WANTED_PAGE, JSON.stringify({ path, until: Date.now() + WANTED_FOR_MS }));
}

export function wantedPage(): string {
  const { path, until } = JSON.parse(localStorage.getItem(WANTED_PAGE) ?? "{}");
  return landingPath(Date.now() < until ? path : undefined);
}

export function forgetSignIn(): void {
  sessionStorage.removeItem(INTENT);
  localStorage.removeItem(WANTED_PAGE);
}
