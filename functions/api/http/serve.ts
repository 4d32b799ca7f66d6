/** Answers one call: checks who is calling, validates the request, runs the route's handler and writes its reply. */
import type { Context } from "hono";
import { maskTokens } from "../../core/message/token-mask.ts";
import { isId } from "../../core/platform/ids.ts";
import { bestEffort, type Runtime } from "../../core/platform/runtime.ts";
import { noteUse } from "../../core/team/api-key-store.ts";
import { handleAudited } from "../audit/declaration.ts";
import { authenticate, identify, notForKeys, openProject, readProjectAhead, requireRole } from "../auth/access.ts";
import { admitPortalToken, openTenant, type TenantAccess } from "../tenants/access.ts";
import { idempotencyKey, runOnce } from "./idempotency.ts";
import { readBody, readQuery } from "./input.ts";
import type { StoredReply } from "./keyed-call-store.ts";
import { type Granted, type Route, successStatus, takesIdempotencyKey } from "./route.ts";

type Access = Partial<Granted<"viewer"> & TenantAccess>;

export async function serve(runtime: Runtime, route: Route, c: Context): Promise<Response> {
  const granted: Access = await authorise(runtime, route, c);
  const { actor } = granted;
  // Written beside the call's own work, so that it adds no round trip.
  const noted = actor?.key && bestEffort(runtime, noteUse(actor.organisation, actor.key));
  return answer(runtime, route, c, granted).finally(() => noted);
}

async function answer(runtime: Runtime, route: Route, c: Context, granted: Access): Promise<Response> {
  const { actor, project, role } = granted;
  const query = await readQuery(c, route.query);
  const { body, text } = await readBody(c, route.body);
  // Like any record, a tenant is looked up once the request is known to be well formed. A token comes with its own.
  if (route.ofTenant && project && role) Object.assign(granted, await openTenant(project, role, c));
  const { scope, session } = granted;

  async function run(callId: string): Promise<StoredReply> {
    const call = { ...granted, runtime, c, id: c.req.param("id") ?? "", callId, body, text, query };
    return { json: await handleAudited(route, call), etag: c.get("etag") };
  }

  const key = takesIdempotencyKey(route) && route.idempotency !== "own" ? idempotencyKey(c) : undefined;
  // A reply about a tenant is kept with the tenant, and so is erased with it.
  const owner =
    scope ?? (project && route.keepsReplyIn?.(project, c.req.param("id") ?? "")) ?? project ?? actor?.organisation;
  const keyed = owner &&
    key && {
      scope: owner,
      identity: [actor?.id ?? session?.sk ?? "", route.path, Object.values(c.req.param()).join("/"), key],
      body,
      forRepeats: (json: unknown) => withoutFields(json, route.shownOnce),
    };
  const reply: StoredReply & { isRepeat?: true } = await (keyed ? runOnce(keyed, run) : run(runtime.ids.position()));
  if (reply.json instanceof Response) return reply.json;

  if (reply.etag) c.header("etag", reply.etag);
  if (reply.isRepeat) c.header("idempotent-replayed", "true");
  const status = successStatus(route);
  if (status === 204) return c.body(null, status);
  const json = JSON.stringify(reply.json);
  const shown = project && role === "viewer" ? maskTokens(project.id, json) : json;
  return c.body(shown, status, { "content-type": "application/json" });
}

function withoutFields(reply: unknown, fields: Route["shownOnce"]): unknown {
  if (fields === undefined) return reply;
  const blanks = Object.fromEntries([fields].flat().map((field) => [field, undefined]));
  return Object.fromEntries(
    Object.entries(reply as object).map(([wrapper, record]) => [wrapper, { ...record, ...blanks }]),
  );
}

async function authorise(runtime: Runtime, route: Route, c: Context): Promise<object> {
  const { permission, sessionOnly } = route;
  if (permission === "public") return {};
  const portalAccess = await admitPortalToken(runtime, c, route);
  if (portalAccess) return portalAccess;
  if (permission === "signed_in") {
    const caller = await identify(runtime, c);
    if ("key" in caller) throw notForKeys();
    c.set("logged", { actor_id: caller.session.userId });
    return caller;
  }
  const isInProject = permission === "viewer" || permission === "editor";
  const [actor, ahead] = await Promise.all([
    authenticate(runtime, c),
    isInProject ? readProjectAhead(runtime, c) : undefined,
  ]);
  const { organisation } = actor;
  c.set("logged", { organisation_id: organisation.id, actor_id: actor.id });
  if (isInProject) {
    return { actor, organisation, ...(await openProject(actor, c, permission, ahead)) };
  }
  requireRole(actor, permission);
  if (sessionOnly && isId("key", actor.id)) throw notForKeys();
  if (route.inProject) return { actor, organisation, ...(await openProject(actor, c, "editor", undefined)) };
  return { actor, organisation };
}
