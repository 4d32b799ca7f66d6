import { Link, type LinkProps } from "@tanstack/react-router";
import type { ReactNode } from "react";
import {
  Activity,
  Archive,
  Bell,
  BookOpen,
  Building2,
  ChartColumn,
  Contact,
  Folders,
  Inbox,
  KeyRound,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  ScrollText,
  Send,
  ShieldAlert,
  Users,
  Workflow,
} from "../ui/icons.ts";
import { useWorkspace } from "../workspace/workspace.ts";

type Entry = [label: string, to: LinkProps["to"], icon: LucideIcon];

const TRAFFIC: Entry[] = [
  ["Dashboard", "/", LayoutDashboard],
  ["Events", "/events", Activity],
  ["Quarantine", "/quarantine", ShieldAlert],
  ["Metrics", "/metrics", ChartColumn],
  ["Jobs", "/jobs", ListChecks],
];

const ROUTING: Entry[] = [
  ["Connections", "/connections", Workflow],
  ["Sources", "/sources", Inbox],
  ["Destinations", "/destinations", Send],
  ["Tenants", "/tenants", Contact],
];

const ADMINISTRATION: Entry[] = [
  ["Members", "/members", Users],
  ["Projects", "/projects", Folders],
  ["API keys", "/api_keys", KeyRound],
  ["Alerts", "/alerts", Bell],
  ["Audit log", "/audit_log", ScrollText],
  ["Data retention", "/retention", Archive],
];

const FOR_EVERYONE: Entry[] = [
  ["Organisation", "/organisation", Building2],
  ["API reference", "/reference", BookOpen],
];

export function Navigation(): ReactNode {
  const { project, isAdmin } = useWorkspace();
  return (
    <nav aria-label="Main" className="grow space-y-4">
      {project && <Group entries={TRAFFIC} />}
      {project && <Group title="Routing" entries={ROUTING} />}
      <Group title="Settings" entries={isAdmin ? [...ADMINISTRATION, ...FOR_EVERYONE] : FOR_EVERYONE} />
    </nav>
  );
}

function Group({ title, entries }: { title?: string; entries: Entry[] }): ReactNode {
  return (
    <div>
      {title && <p className="px-2 pb-1 text-muted text-xs">{title}</p>}
      <ul>
        {entries.map(([label, to, Icon]) => (
          <li key={label}>
            <Link
              to={to}
              activeOptions={{ exact: to === "/", includeSearch: false }}
              className="flex items-center gap-2.5 rounded-md px-2 py-1.5 font-medium text-muted hover:bg-sunken hover:text-ink aria-[current=page]:bg-accent-soft aria-[current=page]:text-accent"
            >
              <Icon />
              {label}
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
