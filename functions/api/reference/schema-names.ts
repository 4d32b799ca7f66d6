/**
 * The names of the schemas in the OpenAPI document, and so of the client's types. Each has the name that it is exported
 * under. A body or a reply that no module here exports is named after its operation.
 */

import { z } from "zod";
import * as Alerts from "../alerts/schema.ts";
import * as Attempts from "../attempts/schema.ts";
import * as Audit from "../audit/schema.ts";
import * as Sessions from "../auth/schema.ts";
import * as Bodies from "../bodies/schema.ts";
import * as Catalogue from "../catalogue/schema.ts";
import * as Configuration from "../configuration/schema.ts";
import { RetryPolicyInput, ShownRetryPolicy } from "../connections/retry-policy.ts";
import * as Connections from "../connections/schema.ts";
import * as Targets from "../destinations/aws-schema.ts";
import * as Logins from "../destinations/http-schema.ts";
import * as Destinations from "../destinations/schema.ts";
import * as EventLog from "../event-log/schema.ts";
import * as Events from "../events/schema.ts";
import { ApiError } from "../http/schema.ts";
import * as Jobs from "../jobs/schema.ts";
import * as Listeners from "../listeners/schema.ts";
import * as Metrics from "../metrics/schema.ts";
import * as Overview from "../overview/schema.ts";
import * as Portal from "../portal/schema.ts";
import * as RulePreviews from "../previews/rule-schema.ts";
import * as Previews from "../previews/schema.ts";
import * as Providers from "../providers/schema.ts";
import * as Publishing from "../publishing/schema.ts";
import * as Quarantine from "../quarantine/schema.ts";
import * as Retention from "../retention/schema.ts";
import { RuleFilter, RuleInput, ShownRule } from "../rules/schema.ts";
import * as Sources from "../sources/schema.ts";
import * as Teams from "../team/schema.ts";
import * as Tenants from "../tenants/schema.ts";

/** A schema that is listed twice keeps its first name. */
const MODULES: object[] = [
  { ErrorReply: ApiError, Rule: ShownRule, RuleInput, RuleFilter, RetryPolicy: ShownRetryPolicy, RetryPolicyInput },
  { TokenInput: Sessions.Token, NameInput: Teams.Named, NameUpdate: Teams.Renamed },
  Alerts,
  Attempts,
  Audit,
  Bodies,
  Catalogue,
  Connections,
  Destinations,
  EventLog,
  Events,
  Jobs,
  Logins,
  Metrics,
  Overview,
  Portal,
  Previews,
  Providers,
  Publishing,
  Quarantine,
  Retention,
  RulePreviews,
  Sessions,
  Sources,
  Targets,
  Teams,
  prefixed("Configuration", Configuration),
  prefixed("Listener", Listeners),
  prefixed("Tenant", Tenants),
];

export function schemaNames(): Map<z.ZodType, string> {
  const exported = MODULES.flatMap((module) => Object.entries(module));
  return new Map(
    exported.flatMap(([name, schema]) => (schema instanceof z.ZodType ? [[schema, name] as const] : [])).reverse(),
  );
}

/** For a module whose names are clear only inside it: a tenant's `Event` is not the project's. */
function prefixed(prefix: string, module: object): object {
  return Object.fromEntries(
    Object.entries(module).map(([name, schema]) => [name.startsWith(prefix) ? name : prefix + name, schema]),
  );
}
