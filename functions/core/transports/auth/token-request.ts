/** Asks an OAuth 2 server for an access token, by the client credentials grant. */
import { getCACertificates } from "node:tls";
import type { ClientAuth } from "oauth4webapi";
import type { OAuth } from "../../config/auth.ts";
import { isSuccess, statusProblem } from "../../http/exchange.ts";
import type { Failure } from "../../http/failure.ts";
import { type GuardedRequest, type Reply, send } from "../../http/send.ts";
import type { Tls } from "../../http/tls.ts";
import { isHeaderValue } from "../../message/headers.ts";
import type { Runtime } from "../../platform/runtime.ts";
import { maskEchoes } from "./echoes.ts";
import { authFailed, basic } from "./login.ts";

/**
 * Where the client's secret goes. Servers accept only some of these and do not say which, so each is tried in turn.
 * The standard has the header's id and secret form-encoded, but many servers do not decode them.
 */
type SecretPlace = "header" | "body" | "encodedHeader";

const MAX_CAUSE_LENGTH = 300;

export interface TokenRequest extends Pick<GuardedRequest, "reach" | "tls" | "deadline"> {
  auth: OAuth;
  /** Tried first, because it worked last time. */
  place?: SecretPlace;
}

export interface Grant {
  token: string;
  seconds?: number;
  place: SecretPlace;
}

interface Denial {
  cause: string;
  /** Sending the secret in another place would not help. */
  isFinal?: boolean;
}

export async function requestToken(runtime: Runtime, request: TokenRequest): Promise<Grant | Failure> {
  const { clientId, clientSecret, tokenUrl } = request.auth;
  // Decoding changes only these, so without them the plain header has served both kinds of server.
  const needsEncoding = /[^ -~]|[+%]/.test(clientId + clientSecret) || clientId.includes(":");
  const places = new Set<SecretPlace>([request.place ?? "header", "header", "body"]);
  if (needsEncoding) places.add("encodedHeader");

  const causes = new Set<string>();
  for (const place of places) {
    const outcome = await ask(runtime, request, place);
    if ("token" in outcome) return outcome;
    causes.add(outcome.cause);
    if (outcome.isFinal) break;
  }
  return authFailed(`No token came from ${new URL(tokenUrl).host}. ${[...causes].join(" Asked in another way: ")}`);
}

async function ask(runtime: Runtime, request: TokenRequest, place: SecretPlace): Promise<Grant | Denial> {
  // Only the library is loaded late. A late module that imported our own would split the bundle into more files, and
  // each file slows every cold start.
  const oauth = await import("oauth4webapi");
  const { auth, reach, tls, deadline } = request;
  const secretIn = { header: plainHeader, body: oauth.ClientSecretPost, encodedHeader: oauth.ClientSecretBasic }[place];
  const server = { issuer: auth.tokenUrl, token_endpoint: auth.tokenUrl };
  const client = { client_id: auth.clientId };
  const parameters = { ...(auth.scope && { scope: auth.scope }), ...(auth.audience && { audience: auth.audience }) };
  let denial: Denial | undefined;

  const response = await oauth.clientCredentialsGrantRequest(server, client, secretIn(auth.clientSecret), parameters, {
    // As for the destination itself, the user chooses between HTTP and HTTPS.
    [oauth.allowInsecureRequests]: true,
    async [oauth.customFetch](_url, { method, headers, body }) {
      const sent = { url: auth.tokenUrl, method, headers, body: Buffer.from(String(body)) };
      const { reply, failure } = await send(runtime, { ...sent, reach, tls: withPublicAuthorities(tls), deadline });
      const fields = reply ? fieldsOf(reply) : {};
      const secrets = [auth.clientSecret, headers.authorization?.replace(/^Basic |=+$/g, "") ?? ""];
      if (!reply) denial = { cause: failure.message, isFinal: true };
      else if (failure || !fields.access_token) denial = denialOf(reply.status, fields, secrets);
      // Real servers send no `token_type`, a `scope` that is a list, or an ID token. The library would refuse each.
      return Response.json({
        access_token: fields.access_token,
        expires_in: fields.expires_in ?? undefined,
        token_type: "bearer",
      });
    },
  });
  if (denial) return denial;

  try {
    const { access_token: token, expires_in: seconds } = await oauth.processClientCredentialsResponse(
      server,
      client,
      response,
    );
    if (isHeaderValue(token)) return { token, seconds, place };
    return { cause: "Its access_token cannot be sent in a header.", isFinal: true };
  } catch (error) {
    // The library's message names the field and not its value.
    return { cause: `Its answer is not valid: ${(error as Error).message}.`, isFinal: true };
  }
}

function plainHeader(password: string): ClientAuth {
  return (_server, { client_id: username }, _body, headers) =>
    headers.set("authorization", basic({ username, password }).headers.authorization ?? "");
}

/** A private service often takes its tokens from a public one, such as Auth0 or Entra. */
function withPublicAuthorities(tls: Tls | undefined): Tls | undefined {
  return tls?.ca ? { ...tls, ca: [tls.ca, ...getCACertificates()].join("\n") } : tls;
}

function fieldsOf({ body }: Reply): Record<string, unknown> {
  try {
    return { ...JSON.parse(new TextDecoder().decode(body)) };
  } catch {
    return {};
  }
}

/** Quotes only the standard's two error fields. The rest of a reply, or its Location, could hold a token. */
function denialOf(status: number, fields: Record<string, unknown>, secrets: string[]): Denial {
  const said = [fields.error, fields.error_description].filter((each) => typeof each === "string").join(": ");
  const quoted = maskEchoes(secrets, said)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, MAX_CAUSE_LENGTH)
    .toWellFormed();
  const problem = isSuccess(status) ? "The answer is not JSON with an access_token." : statusProblem(status);
  const mayBeAboutTheSecret = [200, 400, 401, 403, 422].includes(status) && fields.error !== "invalid_scope";
  return { cause: quoted ? `${problem} It said "${quoted}".` : problem, isFinal: !mayBeAboutTheSecret };
}
