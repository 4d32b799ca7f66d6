import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { RECENT_ONLY } from "../../api/feed.ts";
import { useRead } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Provider, Source } from "../../api/types.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { FlaskConical, Radio } from "../../ui/icons.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { Deliveries } from "../event/deliveries.tsx";
import { useEvent } from "../event/reads.ts";
import { eventTitle } from "../events/status.tsx";
import { RefusedNotice } from "../quarantine/refused-notice.tsx";
import { SecretNotice } from "../sources/status.tsx";
import { StepLink } from "./progress.tsx";

/** Follows the source's latest event, whether it is the test or the provider's own. */
export function Watch({ source, provider }: { source: Source; provider?: Provider }): ReactNode {
  const { api } = useWorkspace();
  const query = { source_id: source.id, from: source.created_at, limit: "1", ...RECENT_ONLY };
  const latest = useRead("/events", { query, every: 2000 });
  const sendTest = (kind?: "primary"): ReactNode => (
    <ActionButton kind={kind} run={() => api.send("POST", path("/sources/{id}/test", source.id))}>
      <FlaskConical />
      Send test event
    </ActionButton>
  );
  return (
    <>
      <SecretNotice source={source} action={(label) => <StepLink step={2}>{label}</StepLink>} />
      {provider?.needs_handshake_token && !source.verification_handshake_token_set && (
        <Notice
          tone="warn"
          title="This source has no handshake token yet"
          action={<StepLink step={2}>Add the token</StepLink>}
        >
          {provider.name} does not accept the URL without one.
        </Notice>
      )}
      <RefusedNotice filters={{ source_id: source.id }} title="A request arrived, but was refused" />
      <Loaded query={latest}>
        {({ events: [event] }) =>
          event ? (
            <Section title="Latest event" actions={sendTest()}>
              <Arrival key={event.id} id={event.id} />
            </Section>
          ) : (
            <Empty icon={Radio} title="Waiting for the first event" action={sendTest("primary")}>
              Trigger a webhook at the provider, or send a test event from here.
            </Empty>
          )
        }
      </Loaded>
      <div className="flex justify-end gap-2">
        <StepLink step={3}>Back</StepLink>
        <ButtonLink to="/" kind={latest.data?.events.length ? "primary" : undefined}>
          Finish
        </ButtonLink>
      </div>
    </>
  );
}

function Arrival({ id }: { id: string }): ReactNode {
  const { query, attempts } = useEvent(id);
  return (
    <Loaded query={query}>
      {({ event }) => (
        <div className="space-y-3">
          <Notice
            tone={event.status === "delivered" ? "good" : "info"}
            role="status"
            title={event.status === "delivered" ? "Received, stored and delivered" : "Received and stored"}
          >
            <Link to="/events/$id" params={{ id }} className="link">
              {eventTitle(event)}
            </Link>
          </Notice>
          <Deliveries event={event} attempts={attempts} />
        </div>
      )}
    </Loaded>
  );
}
