import { Hono } from "hono";
import { routePath } from "hono/route";
import { MissingObjectError } from "../core/platform/bucket.ts";
import { REFUSAL_STATUSES, Refusal } from "../core/platform/refusal.ts";
import { type Runtime, reportFault } from "../core/platform/runtime.ts";
import { oauthPages } from "./auth/oauth.ts";
import { API_PREFIX } from "./http/route.ts";
import { serve } from "./http/serve.ts";
import { portalPage } from "./portal/page.ts";
import { ROUTES } from "./routes.ts";

export const UNAVAILABLE = {
  error: { code: "unavailable", message: "Hookrail could not complete the request. Try again." },
};

const BODY_MISSING = {
  error: {
    code: "unavailable",
    message: "A body that this call needs is missing from storage. Only restoring it from a backup brings it back.",
  },
};

const SECURITY_HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "referrer-policy": "no-referrer",
};

export function createApp(runtime: Runtime): Hono {
  const app = new Hono({ strict: false });

  app.use(async (c, next) => {
    const startedAt = runtime.clock.now();
    await next();
    // The portal's page brings a policy of its own.
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) if (!c.res.headers.has(name)) c.header(name, value);
    // The route's pattern, not its path or query, which can hold tokens and search text.
    const line = {
      method: c.req.method,
      route: routePath(c),
      status: c.res.status,
      ...(c.get("logged" as never) as object),
    };
    const isUneventful = c.req.path === "/up" || c.get("isUneventful" as never);
    if (!isUneventful) runtime.log.info("request", { ...line, duration_ms: runtime.clock.now() - startedAt });
  });

  app.get("/up", (c) => c.json({ status: "ok" }));

  app.route("/", oauthPages(runtime));
  app.route("/", portalPage(runtime));

  let document: object | undefined;
  app.get(`${API_PREFIX}/openapi.json`, async (c) => {
    // Loaded late, so that no other call waits for the reference's texts.
    const { openApiDocument } = await import("./reference/openapi.ts");
    document ??= openApiDocument(ROUTES, runtime.settings.appUrl);
    return c.json(document);
  });

  for (const route of ROUTES) {
    const path = API_PREFIX + route.path.replace(/\{(\w+)\}/g, ":$1");
    app.on(route.methods, path, (c) => serve(runtime, route, c));
  }

  app.notFound((c) => c.json({ error: { code: "not_found", message: "There is no such route." } }, 404));
  app.onError((error, c) => {
    if (error instanceof Refusal) {
      const { code, message, fields } = error;
      return c.json({ error: { code, message, fields } }, REFUSAL_STATUSES[code]);
    }
    reportFault(runtime, error, { route: routePath(c) });
    return c.json(error instanceof MissingObjectError ? BODY_MISSING : UNAVAILABLE, 503);
  });
  return app;
}
