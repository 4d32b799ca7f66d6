/** Writes the OpenAPI document from the routes' declarations. The client's types are generated from it. */
import { z } from "zod";
import { cookieName } from "../auth/cookies.ts";
import { schemaNames } from "../schema-names.ts";
import { MAX_KEY_LENGTH } from "./idempotency.ts";
import { operationId } from "./operation-id.ts";
import { API_PREFIX, type Route, successStatus, takesIdempotencyKey } from "./route.ts";
import { ApiError } from "./schema.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

type Content = Record<string, { schema: JsonSchema }>;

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
  parameters: Parameter[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { description: string; content?: Content }>;
  [other: string]: unknown;
}

export interface OpenApiDocument {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema>; securitySchemes: object };
  [other: string]: unknown;
}

const HEADERS = {
  organisation: header("X-Hookrail-Organisation", "An organisation's id. Defaults to the key's or the session's."),
  project: header("X-Hookrail-Project", "A project's id. Defaults to the first that you may see."),
  idempotency: header("Idempotency-Key", "A repeat within 24 hours gets the first result, and does nothing again.", {
    maxLength: MAX_KEY_LENGTH,
  }),
  ifMatch: header("If-Match", "The ETag of a read. If the record has changed since, the reply is 412."),
};

const DOWNLOAD: Content = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };

const uriOf = (name: string): string => `#/components/schemas/${name}`;

export function openApiDocument(routes: Route[], appUrl: string): OpenApiDocument {
  const schemas = new Schemas(routes);
  const paths: OpenApiDocument["paths"] = {};
  for (const route of routes) {
    const path = API_PREFIX + route.path;
    for (const method of route.methods) {
      paths[path] = { ...paths[path], [method.toLowerCase()]: describe(route, method, schemas) };
    }
  }
  const bearer = { type: "http", scheme: "bearer" };
  const session = { type: "apiKey", in: "cookie", name: cookieName(appUrl, "hookrail_session") };
  return {
    openapi: "3.1.0",
    info: { title: "Hookrail", version: "1" },
    servers: [{ url: appUrl }],
    paths,
    components: { schemas: schemas.usedBy(paths), securitySchemes: { apiKey: bearer, portalToken: bearer, session } },
  };
}

/** The routes' schemas as JSON Schema, in which the named ones refer to each other. */
class Schemas {
  readonly #names = schemaNames();
  readonly #byName: Record<string, JsonSchema>;

  constructor(routes: Route[]) {
    for (const route of routes) {
      const name = operationId(route.methods[0] ?? "", route).replace(/^./, (letter) => letter.toUpperCase());
      const parts = { Query: route.query, Request: route.body?.schema, Reply: route.reply };
      for (const [part, schema] of Object.entries(parts)) {
        if (schema && !this.#names.has(schema)) this.#names.set(schema, name + part);
      }
    }
    const registry = z.registry<{ id: string }>();
    for (const [schema, id] of this.#names) registry.add(schema, { id });
    // A reply's schema transforms nothing, so it too is described by what it takes in.
    this.#byName = z.toJSONSchema(registry, { io: "input", uri: uriOf }).schemas;
  }

  of(schema: z.ZodType): JsonSchema {
    return this.#byName[this.#names.get(schema) ?? ""] ?? {};
  }

  content(schema: z.ZodType): Content {
    return { "application/json": { schema: { $ref: uriOf(this.#names.get(schema) ?? "") } } };
  }

  /** Those that `part` refers to, directly or through others. */
  usedBy(part: object): Record<string, JsonSchema> {
    const namesIn = (value: object): string[] => JSON.stringify(value).match(/(?<="\$ref":"#[\w/]+\/)\w+(?=")/g) ?? [];
    const names = new Set(namesIn(part));
    const used = [];
    // The loop also visits the names that it adds.
    for (const name of names) {
      const { $id, $schema, ...schema } = this.#byName[name] ?? {};
      used.push([name, schema] as const);
      for (const inner of namesIn(schema)) names.add(inner);
    }
    return Object.fromEntries(used.sort(([a], [b]) => a.localeCompare(b)));
  }
}

function describe(route: Route, method: string, schemas: Schemas): Operation {
  const { path, permission, summary, body, query, reply } = route;
  const status = successStatus(route);
  const content = reply ? schemas.content(reply) : status === 204 ? undefined : DOWNLOAD;
  return {
    operationId: operationId(method, route),
    summary,
    tags: [path.split("/")[1]],
    "x-permission": permission,
    "x-portal": route.portal,
    security: securityOf(route),
    parameters: [...pathParameters(path), ...(query ? queryParameters(schemas.of(query)) : []), ...headersOf(route)],
    requestBody: body && { required: "required" in schemas.of(body.schema), content: schemas.content(body.schema) },
    responses: {
      [status]: { description: "Success", content },
      default: { description: "Refused or failed", content: schemas.content(ApiError) },
    },
  };
}

function securityOf({ permission, sessionOnly, portal }: Route): object[] {
  if (permission === "public") return [];
  if (portal) return [{ apiKey: [] }, { session: [] }, { portalToken: [] }];
  return sessionOnly || permission === "signed_in" ? [{ session: [] }] : [{ apiKey: [] }, { session: [] }];
}

function pathParameters(path: string): Parameter[] {
  const names = path.match(/(?<=\{)\w+/g) ?? [];
  return names.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } }));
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
