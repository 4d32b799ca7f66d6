import type { ReactNode } from "react";
import { VisibleBody } from "../../request/body.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { Screen } from "../frame.tsx";
import { useEndpoints, useEvent } from "../reads.ts";
import { EventStatus } from "../status.tsx";
import { DeliveryCards } from "./delivery.tsx";

export function EventPage({ id }: { id: string }): ReactNode {
  const { query, attempts } = useEvent(id);
  const endpoints = useEndpoints();
  const event = query.data?.event;
  return (
    <Screen
      title={event?.type ?? "Event"}
      back={["Events", { view: "events" }]}
      badges={
        event && (
          <>
            <EventStatus event={event} />
            {event.test && <Badge>Test</Badge>}
          </>
        )
      }
      about={
        event && (
          <>
            <Time at={event.received_at} format="full" /> · <code className="select-all whitespace-nowrap">{id}</code>
          </>
        )
      }
    >
      <Loaded query={query}>
        {({ event: { deliveries, body, body_base64 } }) => (
          <>
            <Section title="Deliveries">
              {deliveries.length === 0 && (
                <Notice tone="neutral" title="None of your present endpoints was sent this event" />
              )}
              <Loaded query={endpoints}>
                {(all) => <DeliveryCards event={{ id, deliveries }} endpoints={all} attempts={attempts} />}
              </Loaded>
            </Section>
            <div className="panel p-4 pt-2.5">
              <VisibleBody label="Payload" text={body} base64={body_base64} fileName={id} isTall />
            </div>
          </>
        )}
      </Loaded>
    </Screen>
  );
}
