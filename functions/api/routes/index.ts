import type { Route } from "../route.ts";
import { connectionRoutes } from "./connections.ts";
import { destinationRoutes } from "./destinations.ts";
import { eventRoutes } from "./events.ts";
import { listenerRoutes } from "./listeners.ts";
import { metricsRoutes } from "./metrics.ts";
import { previewRoutes } from "./previews.ts";
import { providerRoutes } from "./providers.ts";
import { publishingRoutes } from "./publishing.ts";
import { quarantineRoutes } from "./quarantine.ts";
import { retentionRoutes } from "./retention.ts";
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
  ...providerRoutes,
  ...previewRoutes,
  ...metricsRoutes,
  ...retentionRoutes,
  ...listenerRoutes,
];
