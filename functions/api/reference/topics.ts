import { conventions } from "./conventions.ts";
import type { Topic } from "./topic.ts";
import { alerts } from "./topics/alerts.ts";
import { audit } from "./topics/audit.ts";
import { awsTargets } from "./topics/aws-targets.ts";
import { configuration } from "./topics/configuration.ts";
import { connections } from "./topics/connections.ts";
import { deliveries } from "./topics/deliveries.ts";
import { destinations } from "./topics/destinations.ts";
import { endpoints } from "./topics/endpoints.ts";
import { events } from "./topics/events.ts";
import { jobs } from "./topics/jobs.ts";
import { listeners } from "./topics/listeners.ts";
import { metrics } from "./topics/metrics.ts";
import { providers } from "./topics/providers.ts";
import { publishing } from "./topics/publishing.ts";
import { quarantine } from "./topics/quarantine.ts";
import { retention } from "./topics/retention.ts";
import { rules } from "./topics/rules.ts";
import { sessions } from "./topics/sessions.ts";
import { sources } from "./topics/sources.ts";
import { team } from "./topics/team.ts";
import { tenants } from "./topics/tenants.ts";
import { transforms } from "./topics/transforms.ts";

/** In reading order. */
export const TOPICS: Topic[] = [
  conventions,
  sources,
  providers,
  destinations,
  awsTargets,
  connections,
  rules,
  transforms,
  events,
  deliveries,
  jobs,
  quarantine,
  metrics,
  publishing,
  tenants,
  endpoints,
  configuration,
  listeners,
  alerts,
  retention,
  team,
  sessions,
  audit,
];
