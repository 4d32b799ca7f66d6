import type { ReactNode } from "react";
import { useApi } from "../../api/context.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint, TenantAttempt, TenantDelivery } from "../../api/types.ts";
import { VisibleBody } from "../../request/body.tsx";
import { HeaderList } from "../../request/headers.tsx";
import { milliseconds } from "../../text/units.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { RotateCw } from "../../ui/icons.ts";
import { Loaded } from "../../ui/states.tsx";
import { Countdown, Time } from "../../ui/time.tsx";
import { useCanEdit } from "../access.ts";
import { PlaceLink } from "../frame.tsx";
import type { EventReads } from "../reads.ts";
import { addressOf, DeliveryStatus } from "../status.tsx";

/** What went wrong when no answer came. */
const FAILURES: Record<NonNullable<TenantAttempt["error_code"]>, string> = {
  http_error: "Refused",
  timeout: "Timed out",
  dns_lookup_failed: "Host not found",
  connection_failed: "Could not connect",
  tls_failed: "Certificate problem",
  blocked_address: "Address not allowed",
  other: "Not sent",
};

interface CardsProps extends Pick<EventReads, "attempts"> {
  event: { id: string; deliveries: TenantDelivery[] };
  endpoints: Endpoint[];
}

export function DeliveryCards({ event, endpoints, attempts }: CardsProps): ReactNode {
  return (
    <Loaded query={attempts}>
      {(made) =>
        event.deliveries.map((delivery) => (
          <DeliveryCard
            key={delivery.endpoint_id}
            eventId={event.id}
            delivery={delivery}
            endpoint={endpoints.find(({ id }) => id === delivery.endpoint_id)}
            attempts={made.filter(({ endpoint_id }) => endpoint_id === delivery.endpoint_id)}
          />
        ))
      }
    </Loaded>
  );
}

interface CardProps {
  eventId: string;
  delivery: TenantDelivery;
  endpoint?: Endpoint;
  attempts: TenantAttempt[];
}

function DeliveryCard({ eventId, delivery, endpoint, attempts }: CardProps): ReactNode {
  const api = useApi();
  const { endpoint_id, status, next_attempt_at } = delivery;
  const canRetry = useCanEdit(endpoint) && delivery.retryable && endpoint?.status === "active";
  return (
    <div className="panel divide-y overflow-hidden">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
        <div className="wrap-anywhere min-w-0 grow basis-64">
          <p className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
            <PlaceLink to={{ view: "endpoint", id: endpoint_id }} className="font-medium hover:underline">
              {addressOf(endpoint)}
            </PlaceLink>
            <DeliveryStatus delivery={delivery} />
          </p>
          <p className="text-muted empty:hidden">
            {status === "held" && "It is sent when the endpoint resumes."}
            {status === "dead" && "It is not tried again by itself."}
            {status === "pending" && next_attempt_at && (
              <>
                Next attempt <Countdown to={next_attempt_at} />.
              </>
            )}
          </p>
        </div>
        {canRetry && (
          <ActionButton
            run={() => api.send("POST", tenantPath("/events/{event_id}/retries", eventId), { endpoint_id })}
          >
            <RotateCw />
            Retry now
          </ActionButton>
        )}
      </div>
      {attempts.toReversed().map((attempt, index) => (
        <Attempt key={attempt.attempt_number} attempt={attempt} isLatest={index === 0} />
      ))}
    </div>
  );
}

function Attempt({ attempt, isLatest }: { attempt: TenantAttempt; isLatest: boolean }): ReactNode {
  const { attempt_number, response_status, response_body, request_headers, error } = attempt;
  const hasFailed = attempt.status !== "succeeded";
  return (
    <Disclosure
      startsOpen={isLatest && hasFailed}
      summary={
        <>
          <span>Attempt {attempt_number}</span>
          <Badge tone={hasFailed ? "bad" : "good"}>
            {response_status
              ? `HTTP ${response_status}`
              : hasFailed
                ? FAILURES[attempt.error_code ?? "other"]
                : "Delivered"}
          </Badge>
          {attempt.replay && <Badge>Replay</Badge>}
          <span className="text-muted sm:ml-auto">
            {milliseconds(attempt.duration_ms)} · <Time at={attempt.attempted_at} />
          </span>
        </>
      }
    >
      {error && <p className="wrap-anywhere text-bad">{error}</p>}
      {response_body && (
        <VisibleBody
          label={attempt.response_truncated ? "Start of the response" : "Response"}
          text={response_body}
          fileName="response"
        />
      )}
      {request_headers ? (
        <HeaderList label="Request headers" headers={request_headers} />
      ) : (
        <p className="text-muted">The request and the response are not shown for this endpoint.</p>
      )}
    </Disclosure>
  );
}
