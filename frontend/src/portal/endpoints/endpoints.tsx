import type { ReactNode } from "react";
import type { Endpoint } from "../../api/types.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { ChevronRight, Plus, Webhook } from "../../ui/icons.ts";
import { Empty, Loaded } from "../../ui/states.tsx";
import { useCanEdit } from "../access.ts";
import { PlaceLink, Screen } from "../frame.tsx";
import { BRAND } from "../link.ts";
import { useEndpoints } from "../reads.ts";
import { addressOf, EndpointStatus, typesOf } from "../status.tsx";
import { Totals } from "../totals.tsx";

export function EndpointsPage(): ReactNode {
  const query = useEndpoints(30_000);
  const add = useCanEdit() && (
    <PlaceLink to={{ view: "new" }} className={buttonStyle("primary")}>
      <Plus />
      Add endpoint
    </PlaceLink>
  );
  return (
    <Screen
      title="Endpoints"
      about={`${BRAND.name ? `${BRAND.name} sends` : "We send"} a signed request to these addresses when something happens in your account.`}
      actions={Boolean(query.data?.length) && add}
    >
      <Loaded query={query}>
        {(endpoints) =>
          endpoints.length === 0 ? (
            <Empty icon={Webhook} title="No endpoints yet" action={add}>
              An endpoint is a URL on your server that receives the events you choose.
            </Empty>
          ) : (
            <>
              <ul aria-label="Endpoints" className="panel divide-y overflow-hidden">
                {endpoints.map((endpoint) => (
                  <Row key={endpoint.id} endpoint={endpoint} />
                ))}
              </ul>
              <Totals />
            </>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Row({ endpoint }: { endpoint: Endpoint }): ReactNode {
  return (
    <li className="relative flex items-center gap-3 px-4 py-3 hover:bg-page">
      <div className="flex min-w-0 grow flex-wrap items-center gap-x-4 gap-y-1.5">
        <div className="min-w-0 grow basis-72">
          <PlaceLink to={{ view: "endpoint", id: endpoint.id }} className="row-link wrap-anywhere line-clamp-2">
            {addressOf(endpoint)}
          </PlaceLink>
          <p className="truncate text-muted">{[endpoint.description, typesOf(endpoint)].filter(Boolean).join(" · ")}</p>
        </div>
        <EndpointStatus endpoint={endpoint} />
      </div>
      <ChevronRight className="text-muted" />
    </li>
  );
}
