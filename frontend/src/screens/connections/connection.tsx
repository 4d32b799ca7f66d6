import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { toSegment } from "../../../../functions/core/message/path-segment.ts";
import { useConnection } from "../../api/reads.ts";
import type { Connection } from "../../api/types.ts";
import { connectionName } from "../../text/names.ts";
import { ruleText } from "../../text/rules/write.ts";
import { Code } from "../../ui/code.tsx";
import { Fact, Facts } from "../../ui/facts.tsx";
import { usePathId } from "../../ui/links.tsx";
import { ManagedBadge, RetiringNotice } from "../../ui/managed.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { RecordButtons } from "../../ui/record-buttons.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { DestinationHold } from "../destinations/hold.tsx";
import { RecentEvents } from "../events/event-table.tsx";
import { BacklogNow } from "./backlog.tsx";
import { BacklogNotice } from "./backlog-notice.tsx";
import { HealthNotice, needsAttention } from "./health.tsx";
import { Schedule } from "./schedule.tsx";
import { ConnectionStatus, StatusButtons } from "./status.tsx";

export function ConnectionPage(): ReactNode {
  const id = usePathId();
  return (
    <DetailPage
      title="Connection"
      back={["Connections", "/connections"]}
      query={useConnection(id)}
      related={<RecentEvents filters={{ on_connection: id }} />}
    >
      {({ connection }, frame) => (
        <Page
          {...frame}
          title={connectionName(connection)}
          badges={
            <>
              <ConnectionStatus connection={connection} />
              <ManagedBadge record={connection} />
            </>
          }
          about={<code className="select-all">{connection.id}</code>}
          actions={
            <>
              <StatusButtons connection={connection} />
              <RecordButtons
                kind="connection"
                id={connection.id}
                name={connectionName(connection)}
                consequence={
                  <>
                    Its unfinished deliveries are cancelled. The source, the destination and the events stay.
                    <BacklogNow connectionId={connection.id} />
                  </>
                }
              />
            </>
          }
        >
          <RetiringNotice record={connection} />
          {needsAttention(connection) && <HealthNotice connection={connection} />}
          <BacklogNotice connection={connection} />
          <DestinationHold id={connection.destination_id} />
          <Settings connection={connection} />
        </Page>
      )}
    </DetailPage>
  );
}

function Settings({ connection }: { connection: Connection }): ReactNode {
  const { routing_rule: rule, ordering, transformation, reply_source_id: replyId } = connection;
  return (
    <Facts>
      <Fact label="Source">
        <Link to="/sources/$id" params={{ id: connection.source_id }} className="link">
          {connection.source_name}
        </Link>
      </Fact>
      <Fact label="Destination">
        <Link to="/destinations/$id" params={{ id: connection.destination_id }} className="link">
          {connection.destination_name}
        </Link>
        {connection.listener && (
          <>
            , which <code>hookrail listen</code> collects from
          </>
        )}
      </Fact>
      <Fact label="Tenant">
        {connection.tenant && (
          <Link to="/tenants/$id" params={{ id: toSegment(connection.tenant) }} className="link">
            {connection.tenant}
          </Link>
        )}
      </Fact>
      <Fact label="Event types" otherwise="All">
        {connection.event_types?.join(", ")}
      </Fact>
      <Fact label="Rule" otherwise="None">
        {rule && <code className="whitespace-pre-wrap">{ruleText(rule)}</code>}
      </Fact>
      <Fact label="Refetch">{connection.refetch && <code>{connection.refetch.url}</code>}</Fact>
      <Fact label="Transform" otherwise={connection.has_transformation ? "Set. Only editors see its code." : "None"}>
        {transformation && (
          <Code label="Transform code" keepsLines>
            {transformation}
          </Code>
        )}
      </Fact>
      <Fact label="Ordering" otherwise="None">
        {ordering &&
          (ordering.key ? (
            <>
              One at a time for each <code>{ordering.key}</code>
            </>
          ) : (
            "One at a time"
          ))}
      </Fact>
      <Fact label="Retries">
        <Schedule policy={connection.retry_policy} />
      </Fact>
      <Fact label="Replies go to">
        {replyId && (
          <Link to="/sources/$id" params={{ id: replyId }} className="link">
            <RecordName kind="source" id={replyId} />
          </Link>
        )}
      </Fact>
    </Facts>
  );
}
