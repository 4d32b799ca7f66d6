import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Api } from "../../api/client.ts";
import { ApiContext } from "../../api/context.ts";
import { startJob } from "../../api/jobs.ts";
import { usePages } from "../../api/pages.ts";
import { useRead } from "../../api/reads.ts";
import { below, type Path, path } from "../../api/routes.ts";
import type { Tenant, TenantEvent } from "../../api/types.ts";
import { TenantEventTable } from "../../portal/events/table.tsx";
import { Totals } from "../../portal/totals.tsx";
import { headerLines } from "../../text/typed.ts";
import { ConfirmButton, DialogButton } from "../../ui/action-button.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { FeedView } from "../../ui/feed-view.tsx";
import { Activity, LogOut, Pencil, Trash2 } from "../../ui/icons.ts";
import { usePathId } from "../../ui/links.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { Section } from "../../ui/section.tsx";
import { Empty } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { TenantEndpoints } from "./endpoints.tsx";
import { EditTenant } from "./form.tsx";
import { TenantHealth } from "./health.tsx";
import { OpenPortalButton } from "./open-portal.tsx";

export function TenantPage(): ReactNode {
  const { api, canEdit } = useWorkspace();
  const route = path("/tenants/{id}", usePathId());
  // The portal's own views, which read below a tenant's route.
  const related = (
    <ApiContext value={new Api({ ...api.scope, base: route })}>
      <TenantEndpoints />
      <Totals />
      <Events />
    </ApiContext>
  );
  return (
    <DetailPage
      title="Tenant"
      back={["Tenants", "/tenants"]}
      query={useRead(route, { every: 30_000 })}
      related={related}
    >
      {({ tenant }, frame) => (
        <Page
          {...frame}
          title={tenant.name ?? tenant.id}
          badges={<TenantHealth tenant={tenant} />}
          about={<code className="select-all">{tenant.id}</code>}
          actions={canEdit && <Actions tenant={tenant} route={route} />}
        >
          <Facts>
            <Fact label="Email" otherwise="None, so it is not told when an endpoint fails.">
              {tenant.email}
            </Fact>
            <Fact label="Metadata">
              {headerLines(tenant.metadata) && (
                <code className="whitespace-pre-wrap">{headerLines(tenant.metadata)}</code>
              )}
            </Fact>
            <Fact label="Created">
              <Time at={tenant.created_at} format="date" />
            </Fact>
          </Facts>
        </Page>
      )}
    </DetailPage>
  );
}

function Actions({ tenant, route }: { tenant: Tenant; route: Path<"/tenants/{id}"> }): ReactNode {
  const { api } = useWorkspace();
  const navigate = useNavigate();
  async function erase(): Promise<void> {
    await startJob(api, route, undefined, "DELETE");
    await navigate({ to: "/tenants", replace: true });
  }
  return (
    <>
      <ConfirmButton
        question={`Erase ${tenant.name ?? tenant.id}?`}
        consequence="Its endpoints, events and attempts are deleted for good, also those that are not delivered yet. Its portal links stop working. There is no undo."
        confirm="Erase tenant"
        run={erase}
      >
        <Trash2 />
        Erase
      </ConfirmButton>
      <ConfirmButton
        question="End all of its portal sessions?"
        consequence="Every link and token made so far stops working at once. Its endpoints are not affected."
        confirm="End sessions"
        run={() => api.send("DELETE", below(route, "/portal_sessions"))}
        done="Its sessions have ended."
      >
        <LogOut />
        End sessions
      </ConfirmButton>
      <DialogButton dialog={(close) => <EditTenant route={route} close={close} />}>
        <Pencil />
        Edit
      </DialogButton>
      <OpenPortalButton route={route} />
    </>
  );
}

function Events(): ReactNode {
  return (
    <Section title="Events">
      <FeedView
        feed={usePages<TenantEvent>("events", {}, { size: 20, every: 15_000 })}
        empty={<Empty icon={Activity} title="No events yet" />}
      >
        {(events) => (
          <TenantEventTable
            events={events}
            link={(id, label) => (
              <Link to="/events/$id" params={{ id }} className="row-link truncate">
                {label}
              </Link>
            )}
          />
        )}
      </FeedView>
    </Section>
  );
}
