import type { ReactNode } from "react";
import { useProviders, useSource } from "../../api/reads.ts";
import type { Source } from "../../api/types.ts";
import { ApiExample } from "../../request/api-example.tsx";
import { labelOf } from "../../text/labels.ts";
import { withEscapes } from "../../text/typed.ts";
import { duration } from "../../text/units.ts";
import { Fact, Facts } from "../../ui/facts.tsx";
import { ButtonLink, usePathId } from "../../ui/links.tsx";
import { ManagedBadge, RetiringNotice } from "../../ui/managed.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { RecordButtons } from "../../ui/record-buttons.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { ConnectionsOf } from "../connections/connections.tsx";
import { RecentEvents } from "../events/event-table.tsx";
import { RefusedNotice } from "../quarantine/refused-notice.tsx";
import { accountValues, settingsOf } from "./account.ts";
import { BODY_FORMATS } from "./body-format.tsx";
import { Catalogue } from "./catalogue.tsx";
import { IngestUrlFacts } from "./ingest-url.tsx";
import { SearchKeysFact } from "./search-keys.tsx";
import { SendButtons } from "./send-event.tsx";
import { SecretNotice, Sender, VerificationBadge } from "./status.tsx";

export function SourcePage(): ReactNode {
  const { canEdit } = useWorkspace();
  const id = usePathId();
  const query = useSource(id);
  // Starts the read of the presets now, though only the parts below use them.
  useProviders();
  const continueSetup = canEdit && !query.data?.source.event_types && (
    <ButtonLink to="/setup" search={{ source_id: id }}>
      Continue the guided setup
    </ButtonLink>
  );
  const related = (
    <>
      <ConnectionsOf end={{ source_id: id }} whenNone={continueSetup} />
      <RecentEvents filters={{ source_id: id }} />
    </>
  );
  return (
    <DetailPage title="Source" back={["Sources", "/sources"]} query={query} related={related}>
      {({ source }, frame) => (
        <Page
          {...frame}
          title={source.name}
          badges={
            <>
              <VerificationBadge source={source} />
              <ManagedBadge record={source} />
            </>
          }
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
          <RetiringNotice record={source} />
          <SecretNotice
            source={source}
            action={(label) =>
              canEdit && (
                <ButtonLink to="/sources/$id/edit" params={{ id: source.id }}>
                  {label}
                </ButtonLink>
              )
            }
          />
          <RefusedNotice filters={{ source_id: source.id }} title="This source has requests in quarantine" />
          {source.event_types ? <Publishing source={source} /> : <Receiving source={source} />}
          {source.event_types && <Catalogue source={source} />}
        </Page>
      )}
    </DetailPage>
  );
}

function Receiving({ source }: { source: Source }): ReactNode {
  const { dedupe, verification_tolerance_seconds: tolerance } = source;
  const provider = useProviders().data?.find(({ id }) => id === source.provider);
  const account = accountValues(source);
  const listPath = source.split?.path ?? provider?.batch_path;
  return (
    <Facts>
      <IngestUrlFacts source={source} />
      <Fact label="Sender">
        <Sender source={source} />
      </Fact>
      {!source.provider && (
        <Fact label="Signature" otherwise="Not checked. Anyone who has the URL can send events.">
          {source.verification_header && (
            <>
              HMAC-{source.verification_algorithm.toUpperCase()} of{" "}
              <code>{withEscapes(source.verification_payload_template)}</code>, as {source.verification_encoding}
            </>
          )}
        </Fact>
      )}
      {source.verification_header && (!source.provider || provider?.takes_header) && (
        <SignatureHeader source={source} />
      )}
      {settingsOf(provider).map((name) => (
        <Fact key={name} label={labelOf(name)}>
          {account[name] && <code className="whitespace-pre-line">{account[name]}</code>}
        </Fact>
      ))}
      <Fact label="Body format">{BODY_FORMATS.find(([format]) => format === source.body_format)?.[1]}</Fact>
      <Fact label="Example type">{provider?.example_type && <code>{provider.example_type}</code>}</Fact>
      <Fact label="Type key">{source.type_key && <code>{source.type_key}</code>}</Fact>
      <Fact label="Tolerance">{source.verification_enabled && tolerance && duration(tolerance)}</Fact>
      <Fact label="Previous secret">
        {source.verification_previous_secret_set && "Still accepted, until it is removed."}
      </Fact>
      <Fact label="Batches">
        {source.split && <>Split into one event for each item of {listPath ? <code>{listPath}</code> : "the body"}</>}
      </Fact>
      <SearchKeysFact source={source} />
      <Fact label="Reply">
        {source.reply && (
          <>
            {source.reply.status}, as {source.reply.content_type} <code>{source.reply.body}</code>
          </>
        )}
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

function SignatureHeader({ source }: { source: Source }): ReactNode {
  const {
    verification_signature_prefix: prefix,
    verification_timestamp_key: timeKey,
    verification_timestamp_header: timeHeader,
  } = source;
  const isPairs = source.verification_header_format === "kv";
  return (
    <>
      <Fact label="Signature header">
        <code>{source.verification_header}</code>
      </Fact>
      <Fact label="Signature prefix">{prefix && <code>{prefix}</code>}</Fact>
      {!source.provider && (
        <>
          <Fact label="Header format">{isPairs ? "key=value pairs" : "Whole value"}</Fact>
          <Fact label="Signature key">{isPairs && <code>{source.verification_signature_key}</code>}</Fact>
          <Fact label="Timestamp key">{isPairs && timeKey && <code>{timeKey}</code>}</Fact>
          <Fact label="Timestamp header">{timeHeader && <code>{timeHeader}</code>}</Fact>
        </>
      )}
    </>
  );
}

function Publishing({ source }: { source: Source }): ReactNode {
  return (
    <Facts>
      <Fact label="Subscribers get">
        {source.envelope ? "The type, the time and the data" : "The data alone"}
        {source.svix_headers && ", also signed as Svix does"}
      </Fact>
      <SearchKeysFact source={source} />
      <Fact label="Publish with">
        <ApiExample route={`/sources/${source.id}/events`} body={{ type: source.event_types?.[0], data: { id: 1 } }} />
      </Fact>
    </Facts>
  );
}
