import type { Gateway } from "../support/gateway.ts";

/** Every operation of the OpenAPI document that the gateway serves. */
export async function servedRoutes(gateway: Gateway) {
  const { paths } = await gateway.as({}).get("/openapi.json");
  return Object.entries(paths).flatMap(([whole, operations]) =>
    Object.entries(operations).map(([verb, operation]) => {
      const [method, path] = [verb.toUpperCase(), whole.replace("/api/v1", "")];
      const name = `${method === "PUT" ? "PATCH" : method} ${path}`;
      return { name, method, path, resource: path.split("/")[1], operation };
    }),
  );
}
