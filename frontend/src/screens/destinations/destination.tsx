import type { ReactNode } from "react";
import { useDestination } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Destination } from "../../api/types.ts";
import { headerLines } from "../../text/typed.ts";
import { ConfirmButton } from "../../ui/action-button.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { RefreshCw } from "../../ui/icons.ts";
import { usePathId } from "../../ui/links.tsx";
import { ManagedBadge } from "../../ui/managed.tsx";
import { Notice } from "../../ui/notice.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { RecordButtons } from "../../ui/record-buttons.tsx";
import { RevealableSecret } from "../../ui/signing-secret.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { ConnectionsOf } from "../connections/connections.tsx";
import { AwsFacts } from "./aws-access.tsx";
import { HoldNotice } from "./hold.tsx";
import { HttpFacts } from "./http-facts.tsx";
import { FORMATS, KINDS, rateLimit } from "./labels.ts";
import { takesHeaders } from "./target-values.ts";

export function DestinationPage(): ReactNode {
  const id = usePathId();
  const query = useDestination(id);
  return (
    <DetailPage
      title="Destination"
      back={["Destinations", "/destinations"]}
      query={query}
      related={<ConnectionsOf end={{ destination_id: id }} canGrow={!query.data?.destination.listener} />}
    >
      {({ destination }, frame) => (
        <Page
          {...frame}
          title={destination.name}
          badges={
            <>
              {destination.type !== "http" && <Badge tone="info">{KINDS[destination.type].label}</Badge>}
              <ManagedBadge record={destination} />
            </>
          }
          about={<code className="select-all">{destination.id}</code>}
          actions={
            <RecordButtons
              kind="destination"
              id={destination.id}
              name={destination.name}
              consequence="Its connections are deleted, and their unfinished deliveries cancelled. To keep those, move the connections first."
            />
          }
        >
          {destination.listener && (
            <Notice tone="info" title="This belongs to hookrail listen">
              Its deliveries wait until the command collects them. It is removed after 7 days without a visit.
            </Notice>
          )}
          <HoldNotice destination={destination} />
          <Settings destination={destination} />
        </Page>
      )}
    </DetailPage>
  );
}

function Settings({ destination }: { destination: Destination }): ReactNode {
  const { canEdit } = useWorkspace();
  const headers = headerLines(destination.headers);
  return (
    <Facts>
      <Fact label={canEdit ? "URL" : "Origin"}>{destination.url && <code>{destination.url}</code>}</Fact>
      <HttpFacts destination={destination} />
      <AwsFacts destination={destination} />
      <Fact label="Format">{!destination.arn && FORMATS[destination.format]}</Fact>
      <Fact label="Timeout">{destination.timeout_seconds}s</Fact>
      <Fact label="Rate limit" otherwise="None">
        {rateLimit(destination)}
      </Fact>
      <Fact label="Max concurrency">{destination.max_concurrency}</Fact>
      <Fact label="Added headers" otherwise={takesHeaders(destination.type) ? "None" : undefined}>
        {headers && <code className="whitespace-pre-wrap">{headers}</code>}
      </Fact>
      {takesHeaders(destination.type) && (
        <Fact label="Signing secret" otherwise="Only editors see it.">
          {canEdit && <SigningSecret key={destination.id} id={destination.id} />}
        </Fact>
      )}
    </Facts>
  );
}

function SigningSecret({ id }: { id: string }): ReactNode {
  return (
    <div className="space-y-1.5">
      <RevealableSecret route={path("/destinations/{id}/secret", id)}>
        {(rotate) => (
          <ConfirmButton
            question="Rotate the signing secret?"
            consequence="For 24 hours, webhook-signature carries signatures by both the old and the new secret. X-Hookrail-Signature uses the new one at once."
            confirm="Rotate secret"
            run={() => rotate()}
            done="Rotated. Give the receiver the new secret."
          >
            <RefreshCw />
            Rotate
          </ConfirmButton>
        )}
      </RevealableSecret>
      <p className="text-muted text-xs">Any Standard Webhooks library can verify deliveries with it.</p>
    </div>
  );
}
