import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { type Route, successStatus } from "./route.ts";
import { ApiError } from "./schemas/common.ts";

export const API_PREFIX = "/api/v1";

const ProjectHeader = z.object({
  "X-Hookrail-Project": z.string().optional().describe("A project's id. Defaults to the first that you may see."),
});

export function openApiDocument(routes: Route[], appUrl: string): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "apiKey", { type: "http", scheme: "bearer" });
  for (const route of routes) {
    for (const method of route.methods) app.openAPIRegistry.registerPath(describe(route, method));
  }
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Hookrail", version: "1" },
    servers: [{ url: appUrl }],
  });
}

function describe(route: Route, method: string): RouteConfig {
  const { path, permission, summary, body, query, reply } = route;
  const json = (schema: z.ZodType): object => ({ "application/json": { schema } });
  const parameters = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  return {
    method: method.toLowerCase(),
    path: API_PREFIX + path,
    operationId: method.toLowerCase() + path.replace(/[{}]/g, "").replaceAll("/", "_"),
    summary,
    tags: [path.split("/")[1]],
    "x-permission": permission,
    security: permission === "public" ? [] : [{ apiKey: [] }],
    request: {
      params: z.object(Object.fromEntries(parameters)),
      query,
      headers: permission === "viewer" || permission === "editor" ? ProjectHeader : undefined,
      body: body && { content: json(body.schema) },
    },
    responses: {
      [successStatus(route)]: { description: "Success", content: reply && json(reply) },
      default: { description: "Refused or failed", content: json(ApiError) },
    },
  } as RouteConfig;
}
