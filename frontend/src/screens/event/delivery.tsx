import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Attempt, Connection, Delivery } from "../../api/types.ts";
import { deletedName } from "../../text/names.ts";
import { count } from "../../text/units.ts";
import { Badge } from "../../ui/badge.tsx";
import { Countdown, Time } from "../../ui/time.tsx";
import { DeliveryStatus, destinationName } from "../events/status.tsx";
import type { Absence } from "./absences.ts";
import { AttemptRow } from "./attempt.tsx";
import { CancelButton, type DeliveryEnds, ReplayButton, RetryButton } from "./delivery-actions.tsx";

const CANCELLED: Record<NonNullable<Delivery["cancel_reason"]>, string> = {
  disabled: "The connection was disabled before it finished.",
  deleted: "The connection was deleted before it finished.",
  tenant_changed: "The connection was given another tenant before it finished.",
  own_reply: "The connection was moved to the bot that wrote this reply, and a bot is never sent its own.",
  transform: "The connection's transform chose not to send it.",
  manual: "Someone cancelled it before it finished.",
};

const PAUSED: Record<NonNullable<Connection["paused_reason"]>, string> = {
  manual: "is paused",
  breaker: "was paused by the breaker",
  gone: "was paused because its receiver answered 410 Gone",
};

export function DeliveryCard({
  delivery,
  attempts,
  ...ends
}: DeliveryEnds & { delivery: Delivery; attempts: Attempt[] }): ReactNode {
  const { event, connection } = ends;
  const canReplay = delivery.status === "succeeded" || delivery.status === "cancelled";
  const { destination_id: wentTo } = delivery;
  const name = destinationName(delivery);
  return (
    <article aria-label={name} className="panel overflow-hidden">
      <Heading
        name={name}
        connection={connection}
        badge={<DeliveryStatus delivery={delivery} />}
        action={
          <div className="flex flex-wrap justify-end gap-2 empty:hidden">
            <CancelButton event={event} delivery={delivery} />
            {canReplay ? <ReplayButton {...ends} /> : delivery.retryable && <RetryButton {...ends} />}
          </div>
        }
      >
        {outlook(delivery, connection)}
        {connection &&
          connection.destination_id !== wentTo &&
          ` The connection has since been moved to ${connection.destination_name}.`}
        {!connection && wentTo && delivery.cancel_reason !== "deleted" && " The connection has since been deleted."}
      </Heading>
      {attempts.length > 0 && (
        <ol aria-label="Attempts, newest first" className="divide-y border-t">
          {attempts.toReversed().map((attempt, index) => (
            <li key={attempt.attempt_number}>
              <AttemptRow
                eventId={event.id}
                attempt={attempt}
                wentElsewhere={attempt.destination_id !== wentTo}
                startsOpen={index === 0 && attempt.status !== "succeeded"}
              />
            </li>
          ))}
        </ol>
      )}
    </article>
  );
}

export function AbsenceCard({ connectionId, reason, ...ends }: DeliveryEnds & Absence): ReactNode {
  const name = ends.connection?.destination_name ?? deletedName("connection", connectionId);
  return (
    <article aria-label={name} className="panel">
      <Heading
        name={name}
        connection={ends.connection}
        badge={<Badge>Not sent</Badge>}
        action={<ReplayButton {...ends} />}
      >
        {reason}
      </Heading>
    </article>
  );
}

interface HeadingProps {
  name: string;
  connection?: Connection;
  badge: ReactNode;
  action: ReactNode;
  children: ReactNode;
}

function Heading({ name, connection, badge, action, children }: HeadingProps): ReactNode {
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
      return `Being sent now.${delivery.cancel_reason ? " It has been cancelled, so no attempt follows this one." : ""}`;
    case "dead":
      return (
        <>
          Gave up after {attempts}.{inactive}
        </>
      );
    case "cancelled":
      return delivery.cancel_reason
        ? CANCELLED[delivery.cancel_reason]
        : "The connection was changed before it finished.";
    case "held":
      return `The connection ${PAUSED[connection?.paused_reason ?? "manual"]}. This is sent when it resumes.`;
    case "errored":
      return <>A fault in Hookrail, not in the destination. It uses up no attempt. {next}</>;
    case "pending":
      if (connection?.status === "paused") return "The connection is paused, so this waits until it resumes.";
      if (delivery.retryable && next) return next;
      if (connection?.listener) return "Waiting for hookrail listen to collect it.";
      return `Queued. It may be waiting for ${connection?.ordering ? "an earlier event with its ordering key, or for " : ""}the destination's rate limit, max concurrency, Retry-After or backlog.`;
  }
}
