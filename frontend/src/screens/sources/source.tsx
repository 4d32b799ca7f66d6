import type { ReactNode } from "react";
import { useSource } from "../../api/reads.ts";
import type { Source } from "../../api/types.ts";
import { ApiExample } from "../../request/api-example.tsx";
import { duration } from "../../text/units.ts";
import { Copyable } from "../../ui/copy.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { usePathId } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { RecordButtons } from "../../ui/record-buttons.tsx";
import { ConnectionsOf } from "../connections/connections.tsx";
import { RecentEvents } from "../events/event-table.tsx";
import { RefusedNotice } from "../quarantine/refused-notice.tsx";
import { Sender, VerificationBadge } from "./labels.tsx";
import { SendButtons } from "./send.tsx";

export function SourcePage(): ReactNode {
  return (
    <DetailPage title="Source" back={["Sources", "/sources"]} query={useSource(usePathId())}>
      {({ source }, frame) => (
        <Page
          {...frame}
          title={source.name}
          badges={<VerificationBadge source={source} />}
          about={<code className="select-all">{source.id}</code>}
          actions={
            <>
              <SendButtons source={source} />
              <RecordButtons
                kind="source"
                id={source.id}
                name={source.name}
                consequence="It stops accepting events at once. Its connections are deleted, and their unfinished deliveries cancelled."
              />
            </>
          }
        >
          {source.provider && !source.verification_secret_set && (
            <Notice tone="warn" title="This source has no secret yet">
              Until it has one, every request goes to quarantine. They can be released afterwards.
            </Notice>
          )}
          <RefusedNotice filters={{ source_id: source.id }} title="This source has requests in quarantine" />
          {source.event_types ? <Publishing source={source} /> : <Receiving source={source} />}
          <ConnectionsOf end={{ source_id: source.id }} />
          <RecentEvents filters={{ source_id: source.id }} />
        </Page>
      )}
    </DetailPage>
  );
}

function Receiving({ source }: { source: Source }): ReactNode {
  const { dedupe, verification_tolerance_seconds: tolerance } = source;
  return (
    <Facts>
      <Fact label="Ingest URL" otherwise="Only editors see it.">
        {source.url && <Copyable text={source.url} what="ingest URL" />}
      </Fact>
      <Fact label="Sender">
        <Sender source={source} />
      </Fact>
      {!source.provider && (
        <Fact label="Signature" otherwise="Not checked. Anyone who has the URL can send events.">
          {source.verification_enabled && (
            <>
              HMAC-{source.verification_algorithm.toUpperCase()} of <code>{source.verification_payload_template}</code>,
              as {source.verification_encoding}, in <code>{source.verification_header}</code>
            </>
          )}
        </Fact>
      )}
      <Fact label="Tolerance">{source.verification_enabled && tolerance && duration(tolerance)}</Fact>
      <Fact label="Previous secret">
        {source.verification_previous_secret_set && "Still accepted, until it is removed."}
      </Fact>
      <Fact label="Dedupe" otherwise="Off">
        {dedupe && (
          <>
            For {duration(dedupe.window)}, by {dedupe.key ? <code>{dedupe.key}</code> : "the body's SHA-256"}
          </>
        )}
      </Fact>
    </Facts>
  );
}

function Publishing({ source }: { source: Source }): ReactNode {
  return (
    <Facts>
      <Fact label="Event types">{source.event_types?.join(", ")}</Fact>
      <Fact label="Publish with">
        <ApiExample route={`/sources/${source.id}/events`} body={{ type: source.event_types?.[0], data: { id: 1 } }} />
      </Fact>
    </Facts>
  );
}
