import type { ReactNode } from "react";
import { useApi } from "../../api/context.ts";
import { useRead } from "../../api/reads.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint } from "../../api/types.ts";
import { ActionButton, ConfirmButton } from "../../ui/action-button.tsx";
import { buttonStyle } from "../../ui/button.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { Pause, Pencil, Play, Trash2 } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Loaded, Preloaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { useCanEdit } from "../access.ts";
import { EventList } from "../events/events.tsx";
import { PlaceLink, Screen } from "../frame.tsx";
import { BRAND, go } from "../link.ts";
import { addressOf, EndpointStatus, typesOf } from "../status.tsx";
import { ReplayButton } from "./replay.tsx";
import { SigningSecret, Verifying } from "./secret.tsx";
import { TestButton } from "./test.tsx";

const PROVIDER = BRAND.name || "your provider";

export function EndpointPage({ id }: { id: string }): ReactNode {
  const query = useRead(tenantPath("/endpoints/{endpoint_id}", id), { every: 30_000 });
  const endpoint = query.data?.endpoint;
  const canEdit = useCanEdit(endpoint);
  return (
    <Screen
      title={endpoint ? addressOf(endpoint) : "Endpoint"}
      back={["Endpoints", {}]}
      badges={endpoint && <EndpointStatus endpoint={endpoint} />}
      about={endpoint?.description}
      actions={endpoint && canEdit && <Actions endpoint={endpoint} />}
    >
      <Loaded query={query}>
        {({ endpoint }) => (
          <>
            <Trouble endpoint={endpoint} />
            {endpoint.managed_by === "operator" && (
              <Notice tone="neutral" title={`This endpoint is managed by ${PROVIDER}`}>
                You can follow its deliveries here. To change it, contact support.
              </Notice>
            )}
            <Facts>
              <Fact label="Receives">{typesOf(endpoint)}</Fact>
              <Fact label="Custom headers">{Object.keys(endpoint.headers).join(", ")}</Fact>
              {/* A new URL comes with a new secret. */}
              <Fact label="Signing secret">{canEdit && <SigningSecret key={endpoint.url} id={id} />}</Fact>
              <Fact label="Added">
                <Time at={endpoint.created_at} format="date" />
              </Fact>
            </Facts>
            {endpoint.managed_by === "tenant" && <Verifying />}
          </>
        )}
      </Loaded>
      <Preloaded query={query}>
        <Section
          title="Deliveries"
          actions={canEdit && endpoint?.status === "active" && <ReplayButton endpoint={endpoint} />}
        >
          <EventList endpointId={id} />
        </Section>
      </Preloaded>
    </Screen>
  );
}

function Actions({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const api = useApi();
  const { id, status, stopped_by } = endpoint;
  const route = tenantPath("/endpoints/{endpoint_id}", id);
  const isActive = status === "active";
  async function remove(): Promise<void> {
    await api.send("DELETE", route);
    go({}, { replace: true });
  }
  return (
    <>
      {stopped_by !== "operator" && (
        <>
          <ConfirmButton
            aria-label="Delete"
            title="Delete"
            question="Delete this endpoint?"
            consequence={`${addressOf(endpoint)} gets no more events, not even those that are waiting. To keep them for later, pause it instead.`}
            confirm="Delete endpoint"
            run={remove}
            done="Endpoint deleted."
          >
            <Trash2 />
          </ConfirmButton>
          <ActionButton
            run={() => api.send("PATCH", route, { status: isActive ? "paused" : "active" })}
            done={isActive ? "Paused. Events wait until you resume." : "Resumed."}
          >
            {isActive ? <Pause /> : <Play />}
            {isActive ? "Pause" : "Resume"}
          </ActionButton>
        </>
      )}
      <PlaceLink to={{ view: "edit", id }} className={buttonStyle()}>
        <Pencil />
        Edit
      </PlaceLink>
      {isActive && <TestButton endpoint={endpoint} />}
    </>
  );
}

function Trouble({
  endpoint: { status, stopped_by, unhealthy_since, consecutive_failures },
}: {
  endpoint: Endpoint;
}): ReactNode {
  if (stopped_by) {
    const [title, advice] = {
      tenant: [`This endpoint is ${status}`, ""],
      operator: [`This endpoint was ${status} by ${PROVIDER}`, "Contact support to have it resumed."],
      failures: [
        "This endpoint was paused because it kept failing",
        "It is tried now and then, and resumes by itself once it answers.",
      ],
      gone: ["This endpoint was paused because it answered 410 Gone", "Resume it if that was a mistake."],
    }[stopped_by];
    return (
      <Notice tone={stopped_by === "failures" ? "bad" : "warn"} title={title}>
        {status === "paused" ? "New events are kept, and sent when it resumes." : "New events are not sent to it."}{" "}
        {advice}
      </Notice>
    );
  }
  return (
    unhealthy_since && (
      <Notice tone="bad" title={`The last ${consecutive_failures.toLocaleString()} attempts have failed`}>
        It has been failing since <Time at={unhealthy_since} />. Open a delivery below to see why.
      </Notice>
    )
  );
}
