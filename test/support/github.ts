import { createHash, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { listen } from "../../lib/local/listen.ts";

export interface GitHubAccount {
  id: number;
  login: string;
  name?: string;
  /** The public address of the profile, which proves nothing. */
  email?: string;
  emails: { email: string; verified: boolean; primary?: boolean }[];
}

let lastId = 1000;

/** An account whose one verified address is `<login>@example.com`, unless `fields` says otherwise. */
export function gitHubAccount(login: string, fields: Partial<GitHubAccount> = {}): GitHubAccount {
  return { id: ++lastId, login, emails: [{ email: `${login}@example.com`, verified: true, primary: true }], ...fields };
}

/** GitHub's OAuth web flow and user API on loopback, with its habits: refusals under HTTP 200, forms, short pages. */
export async function startGitHub() {
  const client = { clientId: "Iv1.client", clientSecret: "github-client-secret-for-tests" };
  const codes = new Map<string, { account: GitHubAccount; query: Record<string, string> }>();
  const tokens = new Map<string, { account: GitHubAccount; scope: string }>();
  let current: GitHubAccount | undefined;
  const app = new Hono();

  app.use(async (c, next) => (c.req.path === github.broken ? c.html("<h1>Unicorn!</h1>", 502) : next()));

  app.get("/login/oauth/authorize", (c) => {
    const query = c.req.query();
    if (query.client_id !== client.clientId) return c.notFound();
    const back = new URL(query.redirect_uri);
    const code = randomUUID();
    if (current) codes.set(code, { account: current, query });
    back.search = String(
      new URLSearchParams({ ...(current ? { code } : { error: "access_denied" }), state: query.state }),
    );
    return c.redirect(back.href);
  });

  function exchange(form) {
    const { account, query } = codes.get(form.code) ?? {};
    codes.delete(form.code);
    if (form.client_id !== client.clientId || form.client_secret !== client.clientSecret) {
      return { error: "incorrect_client_credentials" };
    }
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    if (query?.code_challenge !== challenge || query.code_challenge_method !== "S256") {
      return { error: "bad_verification_code" };
    }
    if (form.redirect_uri !== query.redirect_uri) return { error: "redirect_uri_mismatch" };
    if (account.emails.some(({ primary, verified }) => primary && !verified)) return { error: "unverified_user_email" };
    const [access_token, scope] = [`gho_${randomUUID()}`, query.scope.replaceAll(" ", ",")];
    tokens.set(access_token, { account, scope });
    return { access_token, scope, token_type: "bearer" };
  }

  app.post("/login/oauth/access_token", async (c) => {
    const reply = exchange(await c.req.parseBody());
    return c.req.header("accept") === "application/json" ? c.json(reply) : c.text(String(new URLSearchParams(reply)));
  });

  app.get("/api/v3/*", (c) => {
    if (!c.req.header("user-agent")) return c.text("Request forbidden by administrative rules.", 403);
    const { account, scope } = tokens.get(c.req.header("authorization")?.split(" ")[1]) ?? {};
    if (!account) return c.json({ message: "Bad credentials" }, 401);
    const { id, login, name = null, email = null, emails } = account;
    if (c.req.path === "/api/v3/user") return c.json({ id, login, name, email });
    if (c.req.path !== "/api/v3/user/emails" || !scope.split(",").includes("user:email")) return c.notFound();
    const [size, page] = [Math.min(100, Number(c.req.query("per_page") ?? 30)), Number(c.req.query("page") ?? 1)];
    if (page * size < emails.length) {
      c.header("link", `<${url}/api/v3/user/emails?per_page=${size}&page=${page + 1}>; rel="next"`);
    }
    return c.json(
      emails.slice((page - 1) * size, page * size).map((each) => ({ primary: false, visibility: null, ...each })),
    );
  });

  const { port, stop } = await listen(createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })));
  onTestFinished(stop);
  const url = `http://127.0.0.1:${port}`;
  const github = {
    /** For `startGateway({ github })`. */
    options: { ...client, url, apiUrl: `${url}/api/v3` },
    /** A path that answers 502. */
    broken: undefined as string | undefined,
    accessTokens: () => [...tokens.keys()],
    /** Who approves from now on. Without an account, the request is denied. */
    signInAs(account: GitHubAccount | undefined) {
      current = account;
    },
  };
  return github;
}
