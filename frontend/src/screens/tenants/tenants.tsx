import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toSegment } from "../../../../functions/core/message/path-segment.ts";
import { usePages } from "../../api/pages.ts";
import type { Tenant } from "../../api/types.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { Segments } from "../../ui/choices.tsx";
import { FeedView } from "../../ui/feed-view.tsx";
import { Contact, Plus } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Page } from "../../ui/page.tsx";
import { useSearchBox } from "../../ui/search-box.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { NewTenant } from "./form.tsx";
import { TenantHealth } from "./health.tsx";

const HEALTHS = [
  ["", "All"],
  ["failing", "Failing"],
  ["paused", "Paused"],
] as const;

export function Tenants(): ReactNode {
  const { canEdit } = useWorkspace();
  const search = useSearchBox("Find a tenant");
  const [health, setHealth] = useState("");
  const tenants = usePages<Tenant>("tenants", { q: search.text, health }, { every: 60_000 });
  const none = (
    <Empty icon={Contact} title="No tenants yet">
      A tenant is one customer of your application. Each manages its own endpoints in the portal.
    </Empty>
  );
  return (
    <Page
      title="Tenants"
      about="Your application's customers, and how their endpoints are doing."
      actions={
        <>
          {canEdit && <ButtonLink to="/portal_settings">Portal settings</ButtonLink>}
          {canEdit && (
            <DialogButton kind="primary" dialog={(close) => <NewTenant close={close} />}>
              <Plus />
              New tenant
            </DialogButton>
          )}
        </>
      }
    >
      <div className="flex flex-wrap items-center gap-3">
        <div className="w-full max-w-xs">{search.box}</div>
        <Segments label="Health" options={HEALTHS} value={health} onChange={setHealth} />
      </div>
      <FeedView
        feed={tenants}
        more="Show more"
        empty={search.text || health ? <p className="text-muted">Nothing matches.</p> : none}
      >
        {(rows) => (
          <Table
            label="Tenants"
            rows={rows}
            rowKey={byId}
            columns={[
              {
                header: "Tenant",
                grows: true,
                cell: ({ id, name }) => (
                  <Link to="/tenants/$id" params={{ id: toSegment(id) }} className="row-link">
                    {name ?? id}
                  </Link>
                ),
              },
              { header: "Health", cell: (tenant) => <TenantHealth tenant={tenant} /> },
              { header: "ID", isMinor: true, cell: ({ id }) => <code className="text-muted">{id}</code> },
              { header: "Email", isMinor: true, cell: ({ email }) => email },
              { header: "Endpoints", isNumber: true, cell: ({ endpoints }) => endpoints },
            ]}
          />
        )}
      </FeedView>
    </Page>
  );
}
