/** A route declares its permission and its schemas. The same declaration validates requests and writes the OpenAPI. */

import type { Context } from "hono";
import type { z } from "zod";
import type { Runtime } from "../../core/platform/runtime.ts";
import type { Scope } from "../../core/platform/scope.ts";
import type { Project } from "../../core/project.ts";
import type { Organisation } from "../../core/team/organisation-store.ts";
import type { SignInToken } from "../../core/team/session-store.ts";
import type { Audit } from "../audit/declaration.ts";
import type { Actor, OrganisationRole, ProjectRole } from "../auth/access.ts";
import type { PortalAccess } from "../tenants/access.ts";
import type { BodySpec } from "./input.ts";

/** `signed_in` is any person with a session, whatever their organisations. */
export type Permission = "public" | "signed_in" | ProjectRole | OrganisationRole;

/** What the handler of a route with this permission knows about its caller. */
export type Granted<P extends Permission> = P extends "public"
  ? unknown
  : P extends "signed_in"
    ? { session: SignInToken }
    : { actor: Actor; organisation: Organisation } & (P extends ProjectRole
        ? { project: Project; role: ProjectRole }
        : unknown);

export type Call<P extends Permission, Body = undefined, Query = undefined> = Granted<P> & {
  runtime: Runtime;
  c: Context;
  /** The path's `{id}`. */
  id: string;
  /** Unique to this call, and the same for its repeats under an idempotency key. Make new ids from it. */
  callId: string;
  body: Body;
  /** The body as it was sent. */
  text: string;
  query: Query;
};

export interface Route<P extends Permission = Permission, Body = unknown, Query = unknown, Reply = unknown> {
  methods: ("GET" | "POST" | "PATCH" | "PUT" | "DELETE")[];
  path: string;
  permission: P;
  /** It is about the caller as a person, so no API key may call it. */
  sessionOnly?: true;
  /** It needs a role in the organisation, and acts in one project. `adminRoute` sets this. */
  inProject?: true;
  /** It is about the tenant that the path's `{id}` names. `tenantRoute` sets this and the next. */
  ofTenant?: true;
  /** That tenant's portal token may call it too. Without this, no portal token may. */
  portal?: PortalAccess;
  /** A POST gets a repeat's stored reply unless it handles `Idempotency-Key` itself, or has nothing to repeat. */
  idempotency?: "own" | "none";
  /** Where the reply is kept for repeats, if it must be erased with the record that the path's `{id}` names. */
  keepsReplyIn?(project: Project, id: string): Scope;
  /** The fields of the wrapped reply that hold a secret which we keep only as a digest. A repeat goes without them. */
  shownOnce?: string | string[];
  /** It writes to a record that has an `ETag`, and its handler checks `If-Match`. */
  versioned?: true;
  /** What it leaves in the audit log. */
  audit?: Audit<Call<P, NoInfer<Body>, NoInfer<Query>>, NoInfer<Reply>>;
  /** One line. All else that the API reference says about it is in `reference/topics`. */
  summary: string;
  body?: BodySpec<Body>;
  query?: z.ZodType<Query>;
  /** Defaults to 200, or to 204 without a `reply`. */
  status?: 200 | 201 | 202;
  reply?: z.ZodType<Reply>;
  handle(call: Call<P, Body, Query>): Promise<NoInfer<Reply> | Response>;
}

export const API_PREFIX = "/api/v1";

export const UPDATE: Route["methods"] = ["PATCH", "PUT"];

export function route<P extends Permission, Body = undefined, Query = undefined, Reply = void>(
  definition: Route<P, Body, Query, Reply>,
): Route {
  return definition as unknown as Route;
}

/** For a call in a project that only admins may make. */
export function adminRoute<Body = undefined, Reply = void>(
  definition: Omit<Route<"editor", Body, undefined, Reply>, "permission">,
): Route {
  return { ...route({ ...definition, permission: "editor" }), permission: "admin", inProject: true };
}

export function successStatus({ status, reply }: Route): 200 | 201 | 202 | 204 {
  return status ?? (reply ? 200 : 204);
}

/** An idempotency key belongs to a credential, so a public route takes none. */
export function takesIdempotencyKey({ methods, permission, idempotency }: Route): boolean {
  return methods.includes("POST") && permission !== "public" && idempotency !== "none";
}
