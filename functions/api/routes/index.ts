import type { Route } from "../route.ts";
import { connectionRoutes } from "./connections.ts";
import { destinationRoutes } from "./destinations.ts";
import { eventRoutes } from "./events.ts";
import { publishingRoutes } from "./publishing.ts";
import { quarantineRoutes } from "./quarantine.ts";
import { retryRoutes } from "./retries.ts";
import { sourceRoutes } from "./sources.ts";

export const ROUTES: Route[] = [
  ...sourceRoutes,
  ...publishingRoutes,
  ...destinationRoutes,
  ...connectionRoutes,
  ...eventRoutes,
  ...retryRoutes,
  ...quarantineRoutes,
];
