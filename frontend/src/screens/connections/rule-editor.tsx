import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Draft } from "../../api/draft.ts";
import { ApiError } from "../../api/errors.ts";
import { useScoped } from "../../api/reads.ts";
import { useRecord } from "../../api/records.ts";
import { path } from "../../api/routes.ts";
import type { RulePreviewReply as Preview } from "../../api/types.ts";
import { isWrittenAsJson, readRule } from "../../text/rules/read.ts";
import { ruleJson, ruleLines } from "../../text/rules/write.ts";
import { readWords } from "../../text/typed.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { useDebounced } from "../../ui/debounced.ts";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Failure, Loading } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { RULE_PAUSE_MS, RuleField } from "./rule-field.tsx";
import type { Values } from "./values.ts";

const EXAMPLES = [
  ["data.status = paid", "A body field. Also !=, >, >=, < and <=."],
  ["currency in eur, usd", "One of these. Also not in."],
  ["email ends with @example.com", "Also starts with, and contains, for text or a list."],
  ["ref matches ^refs/tags/v\\d+", "A regular expression, in RE2 syntax."],
  ["coupon exists", "Also is missing."],
  ["items.*.sku = A-1", "Any element of a list."],
  ['title = "Salt and pepper"', "Quotes keep text whole, and make a number text."],
  ["header X-Live = 1", "Also query force = 1, path = /hooks/* and method = POST."],
  ["total > 100 or not test = true", "Alternatives share a line, where “and” binds tighter."],
];

/** The rule, and what it makes of the source's latest events. */
export function RuleEditor({ draft }: { draft: Draft<Values> }): ReactNode {
  const { api } = useWorkspace();
  const { source_id: sourceId, routing_rule: text, event_types: types, tenant } = draft.values;
  const { rule } = readRule(text);
  const asked = JSON.stringify({ routing_rule: rule, event_types: readWords(types), tenant: tenant.trim() || null });
  const isCurrent = useDebounced(asked, RULE_PAUSE_MS) === asked;
  const canTry = Boolean(useRecord("source", sourceId).data) && rule !== undefined;
  const { data, error, isPlaceholderData, refetch } = useScoped(
    ["rule preview", sourceId, asked],
    (signal) => api.ask(path("/sources/{id}/rule_preview", sourceId), asked, signal),
    { enabled: canTry && isCurrent, keepsPrevious: true, keptFor: 0 },
  );
  const refusals = error instanceof ApiError ? error.fields : {};
  const isBesideField = Object.keys(refusals).some((name) => name.startsWith("routing_rule"));
  const other = rule && (isWrittenAsJson(text) ? ruleLines(rule) : ruleJson(rule));

  return (
    <>
      <RuleField {...draft.bind("routing_rule")} label="Conditions" refusals={refusals} />
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Button disabled={other === undefined} onClick={() => draft.set({ routing_rule: other })}>
          {isWrittenAsJson(text) ? "Edit as lines" : "Edit as JSON"}
        </Button>
        {rule && other === undefined && <p className="text-muted text-xs">Only JSON can say this rule exactly.</p>}
      </div>
      <Examples />
      {canTry && error && !isBesideField && <Failure error={error} retry={refetch} />}
      {canTry && !error && (data ? <Matches preview={data} isOutdated={isPlaceholderData} /> : <Loading />)}
    </>
  );
}

function Examples(): ReactNode {
  return (
    <div className="overflow-hidden rounded-md border">
      <Disclosure summary="What a line can say">
        <dl className="grid gap-x-4 text-xs lg:grid-cols-[auto_1fr] lg:gap-y-1.5">
          {EXAMPLES.map(([line, meaning]) => (
            <div key={line} className="contents">
              <dt className="font-mono">{line}</dt>
              <dd className="text-muted max-lg:mb-2">{meaning}</dd>
            </div>
          ))}
        </dl>
      </Disclosure>
    </div>
  );
}

function Matches({ preview: { events, truncated }, isOutdated }: { preview: Preview; isOutdated: boolean }): ReactNode {
  if (events.length === 0 && !isOutdated) {
    return (
      <p className="text-muted">
        {truncated
          ? "None of the project's latest events is from this source."
          : "The source has no event to try this on."}
      </p>
    );
  }
  const matching = events.filter(({ matches }) => matches).length;
  return (
    <div aria-busy={isOutdated || undefined} className="space-y-1">
      <p role="status" className="font-medium">
        {isOutdated ? "Trying it on the latest events…" : `Matches ${matching} of the latest ${events.length}`}
      </p>
      <ul
        aria-label="Latest events"
        className={`max-h-64 divide-y overflow-y-auto rounded-md border ${isOutdated ? "opacity-50" : ""}`}
      >
        {events.map(({ id, matches, reason, type, received_at: at }) => (
          <li key={id} className="space-y-0.5 px-3 py-2">
            <div className="flex items-center gap-2">
              <Badge tone={matches ? "good" : "neutral"}>{matches ? "Matches" : "Skipped"}</Badge>
              {/* A new tab, so that the form keeps its typing. */}
              <Link to="/events/$id" params={{ id }} target="_blank" className="link">
                <Time at={at} />
              </Link>
              <code className="truncate">{type}</code>
            </div>
            {reason && <p className="wrap-anywhere text-muted text-xs">{reason}</p>}
          </li>
        ))}
      </ul>
    </div>
  );
}
