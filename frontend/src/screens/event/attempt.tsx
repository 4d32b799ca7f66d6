import { type ReactNode, useState } from "react";
import { useRecord } from "../../api/records.ts";
import type { Attempt, Destination } from "../../api/types.ts";
import { Body, useIsHidden } from "../../request/body.tsx";
import { HeaderList } from "../../request/headers.tsx";
import { milliseconds } from "../../text/units.ts";
import { Badge } from "../../ui/badge.tsx";
import { Segments } from "../../ui/choices.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Notice } from "../../ui/notice.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { Time } from "../../ui/time.tsx";
import { KINDS } from "../destinations/labels.ts";

const FAILURES: Record<NonNullable<Attempt["error_code"]>, string> = {
  http_error: "HTTP error",
  timeout: "Timeout",
  dns_lookup_failed: "DNS error",
  connection_failed: "Connection failed",
  tls_failed: "TLS error",
  blocked_address: "Blocked address",
  transformation_failed: "Transform error",
  refetch_failed: "Refetch failed",
  auth_failed: "Sign-in failed",
  aws_error: "AWS error",
  too_large: "Too large",
};

/** For each AWS service that is not sent an HTTP request, what it calls the headers. Kinesis is sent none. */
const LABELS: Partial<Record<Destination["type"], string>> = {
  sqs: "Attributes sent",
  sns: "Attributes sent",
  eventbridge: "Headers in the detail",
  kinesis: "",
  s3: "Metadata sent",
};

const NOTHING_SENT = ["transformation_failed", "refetch_failed", "too_large"];

const SIDES = [
  ["answered", "Answered"],
  ["sent", "Sent"],
] as const;

interface AttemptProps {
  eventId: string;
  attempt: Attempt;
}

interface RowProps extends AttemptProps {
  startsOpen: boolean;
  /** It went to another destination than the one that its card names. */
  wentElsewhere: boolean;
}

export function AttemptRow({ eventId, attempt, startsOpen, wentElsewhere }: RowProps): ReactNode {
  const type = useRecord("destination", attempt.destination_id).data?.type ?? "http";
  const summary = (
    <>
      <span className="font-medium">Attempt {attempt.attempt_number}</span>
      <Badge tone={attempt.status === "succeeded" ? "good" : "bad"}>{outcomeOf(attempt, type)}</Badge>
      {wentElsewhere && (
        <span className="text-muted">
          to <RecordName kind="destination" id={attempt.destination_id} />
        </span>
      )}
      {attempt.replay && <Badge>Replay</Badge>}
      {attempt.probe && <Badge>Breaker probe</Badge>}
      <span className="ml-auto flex gap-3 text-muted tabular-nums">
        {attempt.duration_ms > 0 && <span>{milliseconds(attempt.duration_ms)}</span>}
        <Time at={attempt.attempted_at} />
      </span>
    </>
  );
  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      {attempt.error && <Notice tone="bad" title={attempt.error} />}
      <Exchange eventId={eventId} attempt={attempt} type={type} />
    </Disclosure>
  );
}

function outcomeOf(
  { error_code: code, error, response_status: status }: Attempt,
  type: Destination["type"],
): ReactNode {
  if (!code) return type in LABELS ? "Accepted" : status;
  if (code === "aws_error") return /^\w+ answered (?:\w+\.)*(\w+):/.exec(error ?? "")?.[1] ?? FAILURES[code];
  return code === "http_error" && status ? status : FAILURES[code];
}

function Exchange({ eventId, attempt, type }: AttemptProps & { type: Destination["type"] }): ReactNode {
  const [side, setSide] = useState(attempt.response_status === null ? "sent" : "answered");
  const fileName = `${eventId}-attempt-${attempt.attempt_number}-${side}`;
  const { transformed_body: text, transformed_body_base64: base64 } = attempt;
  const isHidden = useIsHidden(text);
  if (attempt.response_status === null && NOTHING_SENT.includes(attempt.error_code ?? "")) {
    return <p className="text-muted">Nothing was sent to the destination.</p>;
  }
  return (
    <>
      {attempt.response_status !== null && (
        <Segments label="Side of the exchange" value={side} onChange={setSide} options={SIDES} />
      )}
      {side === "answered" ? (
        <>
          <Body
            label={type in LABELS ? `${KINDS[type].label} answer` : "Response body"}
            text={attempt.response_body}
            fileName={fileName}
          />
          {attempt.response_truncated && (
            <p className="text-muted text-xs">The reply was longer. Only its first 100 KB were kept.</p>
          )}
        </>
      ) : (
        <>
          {LABELS[type] !== "" && (
            <HeaderList label={LABELS[type] ?? "Headers sent"} headers={attempt.request_headers} />
          )}
          {attempt.transformed_headers && !isHidden && (
            <HeaderList label="Headers from the transform" headers={attempt.transformed_headers} />
          )}
          {text === null && base64 === undefined ? (
            <p className="text-muted">
              The body was the event's own{type === "eventbridge" ? ", inside the detail" : ", byte for byte"}.
            </p>
          ) : (
            <Body label="Body sent" text={text} base64={base64} fileName={fileName} />
          )}
        </>
      )}
    </>
  );
}
