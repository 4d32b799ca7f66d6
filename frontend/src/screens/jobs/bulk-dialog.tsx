import type { ReactNode } from "react";
import { parseTimeSpan } from "../../../../functions/core/message/time-span.ts";
import { startJob } from "../../api/jobs.ts";
import { useScoped } from "../../api/reads.ts";
import type { DryRunReply, EventFilters } from "../../api/types.ts";
import { linkedRuleText } from "../../text/rules/write.ts";
import type { End } from "../../text/time-filter.ts";
import { count } from "../../text/units.ts";
import { Fact, Facts } from "../../ui/facts.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { LoaderCircle } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { Failure } from "../../ui/states.tsx";
import type { Ticks } from "../../ui/ticks.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { Skipped } from "./skipped.tsx";
import { tally } from "./wording.ts";

/** What a bulk action applies to: all that match the filters, or of those the ticked rows. */
export interface Selection {
  filters: EventFilters;
  ticks?: Ticks;
}

const ACTIONS = {
  retry: ["/events/bulk_retry", "Retry", "event"],
  replay: ["/events/bulk_replay", "Replay", "event"],
  cancel: ["/events/bulk_cancel", "Cancel", "event"],
  erase: ["/events/bulk_erase", "Erase", "event"],
  release: ["/quarantined_webhooks/bulk_release", "Release", "request"],
  discard: ["/quarantined_webhooks/bulk_delete", "Discard", "request"],
} as const;

interface BulkProps extends Selection {
  type: keyof typeof ACTIONS;
  title: string;
  isDangerous?: boolean;
  /** More of the call's body. */
  fields?: object;
  /** Why the call cannot be made yet. Nothing is counted meanwhile. */
  obstacle?: Error;
  close(): void;
  children: ReactNode;
}

/** Counts what the action would do, and waits for that count before it lets the action start. */
export function BulkDialog({ type, filters, ticks, fields, obstacle, children, ...dialog }: BulkProps): ReactNode {
  const { api } = useWorkspace();
  const [route, verb, noun] = ACTIONS[type];
  const body = { ...filters, ids: ticks?.ids, ...fields };
  const question = JSON.stringify({ ...body, dry_run: true });
  const read = (signal: AbortSignal): Promise<DryRunReply> => api.ask(route, question, signal) as Promise<DryRunReply>;
  const counted = useScoped([route, question], read, { enabled: !obstacle, keptFor: 0 });
  const { data, error, isLoading } = counted;

  async function run(): Promise<void> {
    if (obstacle) throw obstacle;
    await startJob(api, route, body);
    ticks?.clear();
  }
  return (
    <FormDialog {...dialog} submit={`${verb} ${ticks ? "ticked" : "all"}`} isWaiting={isLoading} run={run}>
      {children}
      {ticks && <p className="font-medium">Only the {count(ticks.ids.length, `ticked ${noun}`)}</p>}
      {(!ticks || hasFilter(filters)) && <Scope filters={filters} noun={noun} isWhole={!ticks} />}
      {error && <Failure error={error} retry={counted.refetch} />}
      {isLoading && (
        <p role="status" aria-busy className="flex items-center gap-2 text-muted">
          <LoaderCircle className="animate-spin" />
          Counting…
        </p>
      )}
      {data && (
        <Notice
          role="status"
          tone="info"
          title={(data.truncated ? "So far: " : "") + tally(type, data, { isForecast: true })}
        >
          {data.truncated && <p>There is too much to count at once. The job goes through all of it.</p>}
          <Skipped type={type} skipped={data.skipped} />
        </Notice>
      )}
    </FormDialog>
  );
}

export function hasFilter(filters: EventFilters): boolean {
  return Object.entries(filters).some(([name, value]) => name !== "outcome" || value !== "any");
}

/** Spells out the set, which can reach beyond the rows on screen. */
function Scope({ filters, noun, isWhole }: { filters: EventFilters; noun: string; isWhole: boolean }): ReactNode {
  if (!hasFilter(filters))
    return <Notice tone="warn" title={`No filter is set, so this covers every stored ${noun}.`} />;
  return (
    <div className="space-y-1">
      {isWhole && <p className="font-medium">Every {noun} that matches, not only those on screen</p>}
      <Facts>
        <Fact label="Body or URL contains">{filters.q}</Fact>
        <Fact label="Search key">{filters.key}</Fact>
        <Fact label="webhook-id">{filters.webhook_id}</Fact>
        <Fact label="Batch">{filters.batch_id}</Fact>
        <Fact label="Rule">
          {filters.rule && <code className="whitespace-pre-wrap">{linkedRuleText(filters.rule)}</code>}
        </Fact>
        <Fact label="Source">{filters.source_id && <RecordName kind="source" id={filters.source_id} />}</Fact>
        <Fact label="Status">{filters.status}</Fact>
        <Fact label="Type">{filters.type}</Fact>
        <Fact label="Tenant">{filters.tenant}</Fact>
        <Fact label="Connection">
          {filters.on_connection && <RecordName kind="connection" id={filters.on_connection} />}
        </Fact>
        <Fact label="Delivery">{filters.delivery_status}</Fact>
        <Fact label="Counted as">{filters.outcome !== "any" && filters.outcome}</Fact>
        <Fact label="Sent to">{filters.sent_to && <RecordName kind="destination" id={filters.sent_to} />}</Fact>
        <Fact label="From">{filters.from && <Bound text={filters.from} end="start" />}</Fact>
        <Fact label="To">{filters.to && <Bound text={filters.to} end="end" />}</Fact>
      </Facts>
    </div>
  );
}

function Bound({ text, end }: { text: string; end: End }): ReactNode {
  const span = parseTimeSpan(text);
  return typeof span === "string" ? text : <Time at={new Date(span[end]).toISOString()} format="full" />;
}
