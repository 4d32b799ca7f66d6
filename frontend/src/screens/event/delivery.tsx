import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Attempt, Connection, Delivery } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { Badge } from "../../ui/badge.tsx";
import { Countdown, Time } from "../../ui/time.tsx";
import { DeliveryStatus } from "../events/status.tsx";
import { AttemptRow } from "./attempt.tsx";
import { type Pairing, ReplayButton, RetryButton } from "./resend.tsx";

export function DeliveryCard({
  delivery,
  attempts,
  ...pairing
}: Pairing & { delivery: Delivery; attempts: Attempt[] }): ReactNode {
  const { event, connection } = pairing;
  const canReplay = delivery.status === "succeeded" || delivery.status === "cancelled";
  return (
    <article aria-label={nameOf(connection)} className="panel overflow-hidden">
      <Heading
        connection={connection}
        badge={<DeliveryStatus delivery={delivery} />}
        action={canReplay ? <ReplayButton {...pairing} /> : delivery.retryable && <RetryButton {...pairing} />}
      >
        {outlook(delivery, connection)}
      </Heading>
      {attempts.length > 0 && (
        <ol aria-label="Attempts, newest first" className="divide-y border-t">
          {attempts.toReversed().map((attempt, index) => (
            <li key={attempt.attempt_number}>
              <AttemptRow
                eventId={event.id}
                attempt={attempt}
                startsOpen={index === 0 && attempt.status !== "succeeded"}
              />
            </li>
          ))}
        </ol>
      )}
    </article>
  );
}

export function AbsenceCard({ reason, ...pairing }: Pairing & { reason?: string }): ReactNode {
  return (
    <article aria-label={nameOf(pairing.connection)} className="panel">
      <Heading connection={pairing.connection} badge={<Badge>Not sent</Badge>} action={<ReplayButton {...pairing} />}>
        {reason}
      </Heading>
    </article>
  );
}

function nameOf(connection: Connection | undefined): string {
  return connection?.destination_name ?? "Deleted connection";
}

interface HeadingProps {
  connection?: Connection;
  badge: ReactNode;
  action: ReactNode;
  children: ReactNode;
}

function Heading({ connection, badge, action, children }: HeadingProps): ReactNode {
  const name = nameOf(connection);
  return (
    <div className="flex items-center gap-3 px-4 py-3">
      <div className="wrap-anywhere min-w-0 grow">
        <div className="flex flex-wrap items-center gap-x-2">
          <h3 className="font-semibold">
            {connection ? (
              <Link to="/connections/$id" params={{ id: connection.id }} className="hover:underline">
                {name}
              </Link>
            ) : (
              name
            )}
          </h3>
          {badge}
        </div>
        <p className="mt-0.5 text-muted">{children}</p>
      </div>
      {action}
    </div>
  );
}

function outlook(delivery: Delivery, connection: Connection | undefined): ReactNode {
  const attempts = count(delivery.attempts, "attempt");
  const next = delivery.next_attempt_at && (
    <>
      Next attempt at <Time at={delivery.next_attempt_at} />, <Countdown to={delivery.next_attempt_at} />.
    </>
  );
  const inactive =
    connection &&
    connection.status !== "active" &&
    ` The connection is ${connection.status}, so it cannot be retried now.`;
  switch (delivery.status) {
    case "succeeded":
      return `Delivered after ${attempts}.`;
    case "delivering":
      return "Being sent now.";
    case "dead":
      return (
        <>
          Gave up after {attempts}.{inactive}
        </>
      );
    case "cancelled":
      return "The connection was disabled or deleted before it finished.";
    case "held":
      return `The connection ${connection?.paused_reason === "breaker" ? "was paused by the breaker" : "is paused"}. This is sent when it resumes.`;
    case "errored":
      return <>A fault in Hookrail, not in the destination. It uses up no attempt. {next}</>;
    case "pending":
      if (delivery.retryable && next)
        return (
          <>
            {next}
            {inactive}
          </>
        );
      if (connection?.listener) return "Waiting for hookrail listen to collect it.";
      return `Queued. It may be waiting for ${connection?.ordering ? "an earlier event with its ordering key, or for " : ""}the destination's rate limit or backlog.`;
  }
}
