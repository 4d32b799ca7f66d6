/** GitHub's side of a sign-in. Its addresses are the operator's own, so they pass no address guard. */

import { CodeChallengeMethod, OAuth2Client } from "arctic";
import { z } from "zod";
import { SECOND } from "../../core/platform/clock.ts";
import { deadlineIn } from "../../core/platform/running-time.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import type { Settings } from "../../core/platform/settings.ts";
import { normalEmail } from "../../core/team/names.ts";
import type { GitHubIdentity } from "../../core/team/user-store.ts";
import { SignInFailure } from "./failure.ts";

export const CALLBACK_PATH = "/auth/github/callback";

/** For all the calls of one sign-in, which must end before API Gateway gives up. */
const DEADLINE = 15 * SECOND;
const MAX_EMAIL_PAGES = 20;

const Credentials = z.object({ client_id: z.string().trim().min(1), client_secret: z.string().trim().min(1) });
const TokenReply = z.union([z.object({ access_token: z.string() }), z.object({ error: z.string() })]);
const UserReply = z.object({ id: z.int(), login: z.string(), name: z.string().nullish() });
const EmailsReply = z.array(z.object({ email: z.string(), primary: z.boolean().nullish(), verified: z.boolean() }));

export interface Account {
  identity: GitHubIdentity;
  /** Verified ones only, the primary first. */
  emails: string[];
}

export class GitHub {
  readonly #urls: NonNullable<Settings["github"]>;
  readonly #credentials: z.output<typeof Credentials>;
  readonly #callbackUrl: string;
  readonly #deadline = deadlineIn(DEADLINE);

  private constructor(
    urls: NonNullable<Settings["github"]>,
    credentials: z.output<typeof Credentials>,
    appUrl: string,
  ) {
    this.#urls = urls;
    this.#credentials = credentials;
    this.#callbackUrl = appUrl + CALLBACK_PATH;
  }

  /** For one request. The secret is read each time, so that a new one applies at once. */
  static async open(runtime: Runtime): Promise<GitHub> {
    const { github, appUrl } = runtime.settings;
    if (!github) throw new SignInFailure("github_not_configured");
    const secret = await runtime.readSecret(github.secretId);
    try {
      return new GitHub(github, Credentials.parse(JSON.parse(secret.trim())), appUrl);
    } catch {
      // The parser's own message would quote the secret.
      throw new SignInFailure("github_not_configured", "The secret must be JSON with client_id and client_secret");
    }
  }

  authorizeUrl(state: string, verifier: string): string {
    const client = new OAuth2Client(this.#credentials.client_id, null, this.#callbackUrl);
    const endpoint = `${this.#urls.url}/login/oauth/authorize`;
    return client.createAuthorizationURLWithPKCE(endpoint, state, CodeChallengeMethod.S256, verifier, ["user:email"])
      .href;
  }

  /** The access token is used for these calls, and not kept. */
  async account(code: string, verifier: string): Promise<Account> {
    const headers = { authorization: `Bearer ${await this.#accessToken(code, verifier)}` };
    const [{ body: user }, emails] = await Promise.all([
      this.#call(`${this.#urls.apiUrl}/user`, UserReply, { headers }),
      this.#verifiedEmails(headers),
    ]);
    return { identity: { id: user.id, login: user.login, name: user.name?.trim() || undefined }, emails };
  }

  async #accessToken(code: string, verifier: string): Promise<string> {
    const form = { ...this.#credentials, code, code_verifier: verifier, redirect_uri: this.#callbackUrl };
    const request = { method: "POST", body: new URLSearchParams(form) };
    const { body } = await this.#call(`${this.#urls.url}/login/oauth/access_token`, TokenReply, request);
    // A refusal comes with HTTP 200.
    if ("access_token" in body) return body.access_token;
    throw new SignInFailure(body.error === "unverified_user_email" ? "no_verified_email" : "github_failed", body.error);
  }

  async #verifiedEmails(headers: Record<string, string>): Promise<string[]> {
    const all: z.output<typeof EmailsReply> = [];
    for (let page = 1; page <= MAX_EMAIL_PAGES; page++) {
      const url = `${this.#urls.apiUrl}/user/emails?per_page=100&page=${page}`;
      const { body, hasMore } = await this.#call(url, EmailsReply, { headers });
      all.push(...body.filter(({ verified }) => verified));
      if (!hasMore) break;
    }
    return all.sort((a, b) => Number(!a.primary) - Number(!b.primary)).map(({ email }) => normalEmail(email));
  }

  async #call<T>(url: string, schema: z.ZodType<T>, request: RequestInit): Promise<{ body: T; hasMore: boolean }> {
    const failure = (what: string): SignInFailure => new SignInFailure("github_failed", `${url} ${what}`);
    const headers = { accept: "application/json", "user-agent": "Hookrail", ...request.headers };
    const response = await fetch(url, { ...request, headers, redirect: "manual", signal: this.#deadline }).catch(() => {
      throw failure("did not answer");
    });
    const parsed = schema.safeParse(await response.json().catch(() => undefined));
    if (!response.ok) throw failure(`answered HTTP ${response.status}`);
    if (!parsed.success) throw failure("gave a reply that is not GitHub's");
    return { body: parsed.data, hasMore: response.headers.get("link")?.includes('rel="next"') ?? false };
  }
}
