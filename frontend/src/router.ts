import {
  type AnyRoute,
  createRootRoute,
  createRoute,
  createRouter,
  type RouteComponent,
  retainSearchParams,
} from "@tanstack/react-router";
import { queryString } from "./api/client.ts";
import { history } from "./history.ts";
import { Alerts } from "./screens/alerts/alerts.tsx";
import { ApiKeys } from "./screens/api-keys/api-keys.tsx";
import { AuditLog } from "./screens/audit/audit.tsx";
import { ConnectionPage } from "./screens/connections/connection.tsx";
import { Connections } from "./screens/connections/connections.tsx";
import { EditConnection, NewConnection } from "./screens/connections/form.tsx";
import { Dashboard } from "./screens/dashboard/dashboard.tsx";
import { DeliveriesPage } from "./screens/deliveries/deliveries.tsx";
import { DestinationPage } from "./screens/destinations/destination.tsx";
import { Destinations } from "./screens/destinations/destinations.tsx";
import { EditDestination, NewDestination } from "./screens/destinations/form.tsx";
import { EventPage } from "./screens/event/event.tsx";
import { Events } from "./screens/events/events.tsx";
import { JobsPage } from "./screens/jobs/jobs.tsx";
import { Members } from "./screens/members/members.tsx";
import { MetricsPage } from "./screens/metrics/metrics.tsx";
import { OrganisationPage } from "./screens/organisation/organisation.tsx";
import { Projects } from "./screens/projects/projects.tsx";
import { Quarantine } from "./screens/quarantine/quarantine.tsx";
import { QuarantinedPage } from "./screens/quarantine/quarantined.tsx";
import { Reference } from "./screens/reference/reference.tsx";
import { Retention } from "./screens/retention/retention.tsx";
import { Setup } from "./screens/setup/setup.tsx";
import { Invite } from "./screens/sign-in/invite.tsx";
import { Login } from "./screens/sign-in/login.tsx";
import { EditSource, NewSource } from "./screens/sources/form.tsx";
import { SourcePage } from "./screens/sources/source.tsx";
import { Sources } from "./screens/sources/sources.tsx";
import { PortalSettingsPage } from "./screens/tenants/portal-settings.tsx";
import { TenantPage } from "./screens/tenants/tenant.tsx";
import { Tenants } from "./screens/tenants/tenants.tsx";
import { Crash, NotFound } from "./shell/error-pages.tsx";
import type { FilterValues } from "./ui/filters.tsx";
import { Gate } from "./workspace/gate.tsx";
import { NeedsAdmin, NeedsEditor, NeedsProject } from "./workspace/needs.tsx";

type SearchName = "project" | "next" | "error" | "window" | "sort" | "destination_id" | "health" | "step";
type Search = FilterValues & Partial<Record<SearchName, string>>;

const root = createRootRoute({ validateSearch: (search): Search => search });

const signedIn = createRoute({
  getParentRoute: () => root,
  id: "signed-in",
  component: Gate,
  search: { middlewares: [retainSearchParams<Search>(["project"])] },
});
const inProject = createRoute({ getParentRoute: () => signedIn, id: "project", component: NeedsProject });
const editing = createRoute({ getParentRoute: () => inProject, id: "editor", component: NeedsEditor });
const administering = createRoute({ getParentRoute: () => signedIn, id: "admin", component: NeedsAdmin });

/** Its return type is inferred, because the router checks every link against it. */
function screen<Parent extends AnyRoute, const Path extends string>(
  parent: Parent,
  path: Path,
  component: RouteComponent,
) {
  return createRoute({ getParentRoute: () => parent, path, component });
}

const routeTree = root.addChildren([
  screen(root, "/login", Login),
  screen(root, "/invite/$token", Invite),
  signedIn.addChildren([
    inProject.addChildren([
      screen(inProject, "/", Dashboard),
      screen(inProject, "/events", Events),
      screen(inProject, "/events/$id", EventPage),
      screen(inProject, "/deliveries", DeliveriesPage),
      screen(inProject, "/jobs", JobsPage),
      screen(inProject, "/quarantine", Quarantine),
      screen(inProject, "/quarantine/$id", QuarantinedPage),
      screen(inProject, "/metrics", MetricsPage),
      screen(inProject, "/connections", Connections),
      screen(inProject, "/connections/$id", ConnectionPage),
      screen(inProject, "/sources", Sources),
      screen(inProject, "/sources/$id", SourcePage),
      screen(inProject, "/destinations", Destinations),
      screen(inProject, "/destinations/$id", DestinationPage),
      screen(inProject, "/tenants", Tenants),
      screen(inProject, "/tenants/$id", TenantPage),
      editing.addChildren([
        screen(editing, "/setup", Setup),
        screen(editing, "/portal_settings", PortalSettingsPage),
        screen(editing, "/connections/new", NewConnection),
        screen(editing, "/connections/$id/edit", EditConnection),
        screen(editing, "/sources/new", NewSource),
        screen(editing, "/sources/$id/edit", EditSource),
        screen(editing, "/destinations/new", NewDestination),
        screen(editing, "/destinations/$id/edit", EditDestination),
      ]),
    ]),
    administering.addChildren([
      screen(administering, "/members", Members),
      screen(administering, "/projects", Projects),
      screen(administering, "/api_keys", ApiKeys),
      screen(administering, "/alerts", Alerts),
      screen(administering, "/audit_log", AuditLog),
      screen(administering, "/retention", Retention),
    ]),
    screen(signedIn, "/organisation", OrganisationPage),
    screen(signedIn, "/reference", Reference),
  ]),
]);

export const router = createRouter({
  routeTree,
  history,
  // Values stay text. The default reads them as JSON, which would round a search for a 64-bit id.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: queryString,
  scrollRestoration: true,
  notFoundMode: "root",
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: Crash,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
