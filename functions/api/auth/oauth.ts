/** The two pages that a browser passes through on its way to GitHub and back. Each ends in a redirect. */
import { generateCodeVerifier, generateState } from "arctic";
import { type Context, Hono } from "hono";
import { MINUTE } from "../../core/platform/clock.ts";
import { type Runtime, reportFault } from "../../core/platform/runtime.ts";
import { sameSecret } from "../../core/platform/vault.ts";
import { landingPath } from "../../core/team/landing-path.ts";
import type { Holder } from "../../core/team/session-store.ts";
import { join, link, signIn } from "./accounts.ts";
import { clearCookie, readCookie, writeCookie } from "./cookies.ts";
import { SignInFailure } from "./failure.ts";
import { CALLBACK_PATH, GitHub } from "./github.ts";
import { findSession, startSession } from "./sessions.ts";

const START_PATH = "/auth/github";
const COOKIE = "hookrail_sign_in";
const SIGN_IN_TIME = 30 * MINUTE;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/**
 * What is remembered between leaving for GitHub and coming back. It is kept encrypted in a cookie, so it belongs to
 * one browser, and a stranger's visit writes nothing to the table.
 */
interface PendingSignIn {
  state: string;
  verifier: string;
  endsAt: number;
  next: string;
  invite?: string;
  /** The user who asked to link the account. */
  linkTo?: string;
}

export function oauthPages(runtime: Runtime): Hono {
  const pages = new Hono({ strict: false });
  pages.get(START_PATH, async (c) => c.redirect(await redirectToGitHub(runtime, c)));
  pages.get(CALLBACK_PATH, async (c) => c.redirect(await finishSignIn(runtime, c)));
  pages.onError((error, c) => {
    if (!(error instanceof SignInFailure)) reportFault(runtime, error, { route: c.req.path });
    const { code, detail } = error instanceof SignInFailure ? error : new SignInFailure("unavailable");
    c.set("logged" as never, { sign_in_error: code, detail } as never);
    return c.redirect(`/login?error=${code}`);
  });
  return pages;
}

async function redirectToGitHub(runtime: Runtime, c: Context): Promise<string> {
  const { appUrl } = runtime.settings;
  // GitHub returns to `appUrl`, which would not be sent a cookie set under this machine's other name.
  const names = [appUrl, `http://${c.req.header("host")}`].map((url) => URL.parse(url)?.hostname ?? "");
  if (names[0] !== names[1] && names.every((name) => LOOPBACK_NAMES.includes(name))) {
    return appUrl + START_PATH + new URL(c.req.url).search;
  }

  const github = await GitHub.open(runtime);
  const pending: PendingSignIn = {
    state: generateState(),
    verifier: generateCodeVerifier(),
    endsAt: runtime.clock.now() + SIGN_IN_TIME,
    next: landingPath(c.req.query("next")),
    invite: c.req.query("invite")?.trim().slice(0, 100) || undefined,
    linkTo: c.req.query("link") ? (await signedIn(runtime, c)).userId : undefined,
  };
  writeCookie(
    runtime,
    c,
    COOKIE,
    Buffer.from(runtime.vault.seal(COOKIE, "sign-in", pending)).toString("base64url"),
    SIGN_IN_TIME,
  );
  return github.authorizeUrl(pending.state, pending.verifier);
}

async function finishSignIn(runtime: Runtime, c: Context): Promise<string> {
  const { state = "", code, error } = c.req.query();
  const pending = pendingSignIn(runtime, c);
  if (!pending || runtime.clock.now() >= pending.endsAt || !sameSecret(pending.state, state)) {
    throw new SignInFailure("state_mismatch");
  }
  clearCookie(runtime, c, COOKIE);
  if (error === "access_denied") throw new SignInFailure(error);
  if (!code) throw new SignInFailure("github_failed", error?.slice(0, 100) ?? "The callback has no code");

  const account = await (await GitHub.open(runtime)).account(code, pending.verifier);
  let holder: Awaited<ReturnType<typeof join>>;
  if (pending.invite) holder = await join(runtime, account, pending.invite);
  else if (pending.linkTo) holder = await link(runtime, account, await signedIn(runtime, c, pending.linkTo));
  else holder = await signIn(runtime, account);
  await startSession(runtime, c, holder);
  c.set("logged", { organisation_id: holder.organisationId, actor_id: holder.userId });
  return holder.isUnused ? "/organisation?error=already_member" : pending.next;
}

async function signedIn(runtime: Runtime, c: Context, userId?: string): Promise<Holder> {
  const session = await findSession(runtime, c);
  if (!session || session.userId !== (userId ?? session.userId)) throw new SignInFailure("not_signed_in");
  return session;
}

function pendingSignIn(runtime: Runtime, c: Context): PendingSignIn | undefined {
  try {
    return runtime.vault.open<"sign-in", PendingSignIn>(
      COOKIE,
      "sign-in",
      Buffer.from(readCookie(runtime, c, COOKIE) ?? "", "base64url"),
    );
  } catch {
    // The cookie is missing, or we did not seal it.
    return undefined;
  }
}
