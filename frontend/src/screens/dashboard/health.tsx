import type { ReactNode } from "react";
import type { Metrics, Overview } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { HealthNotice, needsAttention } from "../connections/health.tsx";

const MAX_NOTICES = 5;

export function Health({ overview, metrics }: { overview: Overview; metrics?: Metrics }): ReactNode {
  const { failing, paused, truncated } = overview;
  const listed = overview.troubled.filter(needsAttention).slice(0, MAX_NOTICES);
  const atLeast = truncated ? "at least " : "";
  // A connection counts as failing only after several failures in a row, so the metrics must show no failure either.
  const isAllWell = failing === 0 && !truncated && metrics?.failed === 0 && metrics.delivered > 0;
  return (
    <>
      {!overview.connections && (
        <Notice
          tone="info"
          title="There are no connections, so events are stored but sent nowhere"
          action={<ButtonLink to="/connections">See connections</ButtonLink>}
        />
      )}
      {isAllWell && <Notice tone="good" title="No connection is failing" />}
      {listed.map((connection) => (
        <HealthNotice key={connection.id} connection={connection} />
      ))}
      {failing > listed.length && (
        <Notice
          tone="bad"
          title={`And ${atLeast}${count(failing - listed.length, "more failing connection")}`}
          action={
            <ButtonLink to="/connections" search={{ health: "failing" }}>
              See all failing
            </ButtonLink>
          }
        />
      )}
      {paused > 0 && (
        <Notice
          tone="neutral"
          title={`Deliveries are being held on ${atLeast}${count(paused, "paused connection")}`}
          action={
            <ButtonLink to="/connections" search={{ status: "paused" }}>
              See all paused
            </ButtonLink>
          }
        />
      )}
    </>
  );
}
