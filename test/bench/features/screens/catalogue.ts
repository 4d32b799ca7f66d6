/** Every screen of the admin app and the portal, and the main actions on each. */
import type { Page } from "playwright-core";
import type { Counts, Filled } from "./project.ts";

export interface Action {
  name: string;
  /** Ends with the click or the typing that is timed. */
  run(page: Page): Promise<unknown>;
  /** The app waits this long on purpose: for typing to pause, or so that a double click acts once. */
  pauseMs?: number;
}

export interface Screen {
  name: string;
  /** In the portal, what follows its link. */
  address: string;
  /** What it grows with. Without this it is timed at the usual size only. */
  by?: keyof Counts;
  actions?: Action[];
}

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();
const fill = (page: Page, label: string, text: string) => page.getByLabel(label, { exact: true }).fill(text);

const clicking = (name: string, button: string): Action => ({ name, run: (page) => click(page, button) });
const saving = (name: string, button: string): Action => ({ ...clicking(name, button), pauseMs: 300 });

function typing(name: string, label: string, text: string, pauseMs = 0): Action {
  return { name, pauseMs, run: (page) => fill(page, label, text).then(() => page.waitForTimeout(pauseMs)) };
}

/** The floor for screens: it shows only what the session holds. Its dialog is the floor for actions. */
export const EMPTY_SCREEN: Screen = {
  name: "Projects",
  address: "/projects",
  actions: [clicking("Open a dialog", "New project")],
};

export function appScreens({ event, ...ids }: Filled): Screen[] {
  return [
    { name: "Dashboard", address: "/", by: "connections" },
    {
      name: "Events",
      address: "/events",
      by: "events",
      actions: [
        {
          name: "Tick a row",
          run: (page) =>
            page
              .getByLabel(/^Tick evt/)
              .first()
              .click(),
        },
        typing("Search the events", "Search bodies", "no such text", 350),
      ],
    },
    {
      name: "A batch's items",
      address: `/events?batch_id=${event.batch}`,
      by: "items",
      actions: [clicking("Count a bulk retry", "Retry failed")],
    },
    { name: "A batch", address: `/events/${event.batch}`, by: "items" },
    { name: "An event", address: `/events/${event.usual}`, actions: [clicking("Copy as curl", "Copy as curl")] },
    { name: "An event with a JSON body", address: `/events/${event.json}`, by: "bodyKb" },
    { name: "An event with an XML body", address: `/events/${event.xml}`, by: "bodyKb" },
    {
      name: "An event with a large body",
      address: `/events/${event.large}`,
      by: "largeBodyKb",
      actions: [clicking("Copy a large event as curl", "Copy as curl")],
    },
    {
      name: "An event with many deliveries",
      address: `/events/${event.fanned}`,
      by: "connections",
      actions: [saving("Retry one of many deliveries", "Retry now")],
    },
    { name: "A published event", address: `/events/${event.published}`, by: "tenants" },
    { name: "Deliveries", address: "/deliveries", by: "events" },
    { name: "Quarantine", address: "/quarantine", by: "refused" },
    { name: "A refused request", address: `/quarantine/${ids.refused}` },
    {
      name: "Metrics",
      address: "/metrics",
      by: "connections",
      actions: [{ name: "Change the metrics' window", run: (page) => page.getByLabel("30 days").click() }],
    },
    { name: "Jobs", address: "/jobs" },
    {
      name: "The connection map",
      address: "/connections",
      by: "connections",
      actions: [saving("Pause a connection", "Pause"), saving("Resume a connection", "Resume")],
    },
    { name: "A connection", address: `/connections/${ids.connection}`, by: "events" },
    {
      name: "A connection's form",
      address: `/connections/${ids.connection}/edit`,
      by: "connections",
      actions: [
        typing("Type in a connection's form", "Name", "Builds"),
        typing("Try a rule", "Conditions", "action = opened", 500),
        clicking("Open the transform editor", "Add a transform"),
      ],
    },
    { name: "Sources", address: "/sources", by: "sources" },
    { name: "A source", address: `/sources/${ids.source}`, by: "events" },
    { name: "An application's source", address: `/sources/${ids.application}`, by: "types" },
    {
      name: "A source's form",
      address: `/sources/${ids.source}/edit`,
      actions: [clicking("Save a source", "Save")],
    },
    { name: "Destinations", address: "/destinations", by: "connections" },
    { name: "A destination", address: `/destinations/${ids.destination}`, by: "connections" },
    { name: "A destination's form", address: `/destinations/${ids.destination}/edit` },
    {
      name: "Tenants",
      address: "/tenants",
      by: "tenants",
      actions: [typing("Search the tenants", "Find a tenant", "customer 1", 250)],
    },
    { name: "A tenant", address: `/tenants/${ids.tenant}`, by: "endpoints" },
    { name: "Portal settings", address: "/portal_settings" },
    { name: "The guided setup", address: "/setup" },
    { name: "Members and invitations", address: "/members", by: "keys" },
    { name: "API keys", address: "/api_keys", by: "keys" },
    { name: "The audit log", address: "/audit_log", by: "keys" },
    { name: "Alerts", address: "/alerts" },
    { name: "Data retention", address: "/retention" },
    { name: "Organisation", address: "/organisation" },
    { name: "The API reference", address: "/reference" },
  ];
}

export function portalScreens({ endpoint, event }: Filled): Screen[] {
  return [
    { name: "Endpoints", address: "", by: "endpoints" },
    { name: "An endpoint", address: `&view=endpoint&id=${endpoint}`, by: "types" },
    {
      name: "An endpoint's form",
      address: `&view=edit&id=${endpoint}`,
      by: "types",
      actions: [{ name: "Choose event types", run: (page) => page.getByLabel("Selected events").click() }],
    },
    { name: "Events", address: "&view=events", by: "types" },
    { name: "An event", address: `&view=event&id=${event.published}`, by: "endpoints" },
    { name: "Event types", address: "&view=types", by: "types" },
  ];
}
