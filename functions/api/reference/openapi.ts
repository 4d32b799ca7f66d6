/**
 * Writes the OpenAPI document from the routes' declarations and the topics' texts. The app's API reference and the
 * client's types are made from it.
 */
import { cookieName } from "../auth/cookies.ts";
import { MAX_KEY_LENGTH } from "../http/idempotency.ts";
import { KEY_LIFE } from "../http/keyed-call-store.ts";
import { API_PREFIX, type Permission, type Route, successStatus, takesIdempotencyKey } from "../http/route.ts";
import { ApiError } from "../http/schema.ts";
import { IN_A_PATH, INTRODUCTION } from "./conventions.ts";
import { operationId, singular } from "./operation-id.ts";
import { type Content, type JsonSchema, Schemas } from "./schemas.ts";
import { duration, size, unwrapped } from "./topic.ts";
import { TOPICS } from "./topics.ts";
import { webhooks } from "./webhooks.ts";

interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

export interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  parameters: Parameter[];
  requestBody?: { required: boolean; description?: string; content: Content };
  responses: Record<string, { description: string; content?: Content }>;
  [other: string]: unknown;
}

export interface OpenApiDocument {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema>; securitySchemes: object };
  [other: string]: unknown;
}

const HEADERS = {
  organisation: header("X-Hookrail-Organisation", "An organisation's id. By default, the key's or the session's."),
  project: header("X-Hookrail-Project", "A project's id. By default, the oldest that you may see."),
  idempotency: header(
    "Idempotency-Key",
    `A repeat within ${duration(KEY_LIFE)} gets the first reply, and does nothing again.`,
    { maxLength: MAX_KEY_LENGTH },
  ),
  ifMatch: header("If-Match", "The `ETag` of a read. If the record has changed since, the reply is 412."),
};

const CALLERS: Record<Permission, string> = {
  public: "It needs no credential.",
  signed_in: "It needs only a session.",
  viewer: "It needs at least the viewer role in the project.",
  editor: "It needs at least the editor role in the project.",
  member: "Any member of the organisation may call it.",
  admin: "It needs at least the admin role.",
  owner: "Only the owner may call it.",
};

const PORTAL_CALLERS = {
  read: "The tenant's portal token may call it too.",
  write: "The tenant's portal token may call it too, unless it is read-only.",
};

const SUCCESSES = {
  200: "Done.",
  201: "Created.",
  202: "Accepted. The work may go on in the background.",
  204: "Done, with no body.",
};

const DOWNLOAD: Content = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };

export function openApiDocument(routes: Route[], appUrl: string): OpenApiDocument {
  const schemas = new Schemas(routes);
  const paths: OpenApiDocument["paths"] = {};
  for (const { route, title, text } of inReadingOrder(routes)) {
    const path = API_PREFIX + route.path;
    const words = { tags: title ? [title] : [], description: text && `${unwrapped(text)}\n\n${callersOf(route)}` };
    for (const method of route.methods) {
      paths[path] = { ...paths[path], [method.toLowerCase()]: { ...operationOf(route, method, schemas), ...words } };
    }
  }
  const tags = TOPICS.map(({ title, about, schemas: texts }) => ({
    name: title,
    description: unwrapped(about),
    "x-schemas": texts.flatMap(({ of, about }) => (about ? schemas.nameOf(of[0]) : [])),
  }));
  const bearer = (description: string): object => ({ type: "http", scheme: "bearer", description });
  const securitySchemes = {
    apiKey: bearer("A key from `POST /api_keys`, the app or `hookrail api-key`."),
    portalToken: bearer("A tenant's token from `POST /tenants/{id}/portal_sessions`."),
    session: { type: "apiKey", in: "cookie", name: cookieName(appUrl, "hookrail_session") },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Hookrail", version: "1", description: unwrapped(INTRODUCTION) },
    servers: [{ url: appUrl }],
    tags,
    paths,
    webhooks: webhooks(),
    components: { schemas: schemas.usedBy(paths), securitySchemes },
  };
}

/** A route that no topic describes comes last and has no text, which a test reports. */
function inReadingOrder(routes: Route[]): { route: Route; title?: string; text?: string }[] {
  const rest = new Map(routes.map((route) => [`${route.methods[0]} ${route.path}`, route]));
  const described = TOPICS.flatMap(({ title, operations }) =>
    Object.entries(operations).map(([call, text]) => {
      const route = rest.get(call);
      if (!route) throw new Error(`The reference describes ${call} twice, or there is no such route`);
      rest.delete(call);
      return { route, title, text };
    }),
  );
  return [...described, ...rest.values().map((route) => ({ route }))];
}

function operationOf(route: Route, method: string, schemas: Schemas): Operation {
  const { path, permission, summary, body, query, reply } = route;
  const status = successStatus(route);
  const content = reply ? schemas.content(reply) : status === 204 ? undefined : DOWNLOAD;
  return {
    operationId: operationId(method, route),
    summary,
    "x-permission": permission,
    "x-portal": route.portal,
    security: securityOf(route),
    parameters: [...pathParameters(path), ...(query ? queryParameters(schemas.of(query)) : []), ...headersOf(route)],
    requestBody: body && {
      required: "required" in schemas.of(body.schema),
      description: body.maxBytes ? `It may take up to ${size(body.maxBytes)}.` : undefined,
      content: schemas.content(body.schema),
    },
    responses: {
      [status]: { description: SUCCESSES[status], content },
      default: { description: "Refused or failed.", content: schemas.content(ApiError) },
    },
  };
}

function callersOf(route: Route): string {
  const { permission, portal } = route;
  const others = needsSession(route) ? "An API key cannot call it." : portal && PORTAL_CALLERS[portal];
  return [CALLERS[permission], others].filter(Boolean).join(" ");
}

function needsSession({ sessionOnly, permission }: Route): boolean {
  return sessionOnly || permission === "signed_in";
}

function securityOf(route: Route): object[] {
  if (route.permission === "public") return [];
  if (route.portal) return [{ apiKey: [] }, { session: [] }, { portalToken: [] }];
  return needsSession(route) ? [{ session: [] }] : [{ apiKey: [] }, { session: [] }];
}

function pathParameters(path: string): Parameter[] {
  return [...path.matchAll(/(\w+)\/\{(\w+)\}/g)].map(([, list = "", name = ""]) => {
    const what = `The ${singular(list).replace("_", " ").replace("api ", "API ")}'s ${name === "name" ? name : "id"}.`;
    // These are the two that users choose, and that can therefore hold any character.
    const description = list === "tenants" || list === "event_types" ? `${what} ${unwrapped(IN_A_PATH)}` : what;
    return { name, in: "path", required: true, description, schema: { type: "string" } };
  });
}

function queryParameters({ properties = {}, required = [] }: JsonSchema): Parameter[] {
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, { description, ...schema }]) => ({
    name,
    in: "query",
    required: required.includes(name),
    description,
    schema,
  }));
}

function headersOf(route: Route): Parameter[] {
  const { permission, versioned } = route;
  if (permission === "public" || permission === "signed_in") return [];
  return [
    HEADERS.organisation,
    ...(permission === "viewer" || permission === "editor" || route.inProject ? [HEADERS.project] : []),
    ...(takesIdempotencyKey(route) ? [HEADERS.idempotency] : []),
    ...(versioned ? [HEADERS.ifMatch] : []),
  ];
}

function header(name: string, description: string, limits: JsonSchema = {}): Parameter {
  return { name, in: "header", required: false, description, schema: { type: "string", ...limits } };
}
