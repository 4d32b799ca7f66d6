import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi } from "../../api/context.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint } from "../../api/types.ts";
import { useEndpoints } from "../../portal/reads.ts";
import { addressOf, EndpointStatus, typesOf } from "../../portal/status.tsx";
import { ConfirmButton } from "../../ui/action-button.tsx";
import { Webhook } from "../../ui/icons.ts";
import { Section } from "../../ui/section.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

/** Each leads to its connection, where an editor can do all that the tenant can, and more. */
export function TenantEndpoints(): ReactNode {
  return (
    <Section title="Endpoints">
      <Loaded query={useEndpoints(30_000)}>
        {(endpoints) =>
          endpoints.length === 0 ? (
            <Empty icon={Webhook} title="No endpoints yet">
              The tenant adds them in its portal, and so can you.
            </Empty>
          ) : (
            <Table
              label="Endpoints"
              rows={endpoints}
              rowKey={byId}
              columns={[
                {
                  header: "URL",
                  grows: true,
                  cell: (endpoint) => (
                    <Link to="/connections/$id" params={{ id: endpoint.id }} className="link">
                      {addressOf(endpoint)}
                    </Link>
                  ),
                },
                { header: "Status", cell: (endpoint) => <EndpointStatus endpoint={endpoint} /> },
                { header: "Event types", isMinor: true, cell: typesOf },
                {
                  header: "Managed by",
                  isMinor: true,
                  cell: ({ managed_by }) => (managed_by === "tenant" ? "The tenant" : "Your team"),
                },
                { header: "Actions", isActions: true, cell: (endpoint) => <HandOver endpoint={endpoint} /> },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

function HandOver({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const api = useApi();
  if (!useWorkspace().canEdit || endpoint.managed_by === "tenant") return null;
  return (
    <ConfirmButton
      kind="quiet"
      question="Hand this endpoint over to the tenant?"
      consequence="The tenant can then read its whole URL and its signing secret, and change or delete it. Headers that your team set stay hidden. This cannot be taken back."
      confirm="Hand over"
      run={() => api.send("POST", tenantPath("/endpoints/{endpoint_id}/handover", endpoint.id))}
      done="Handed over."
    >
      Hand over
    </ConfirmButton>
  );
}
