import type { ReactNode } from "react";
import { useFeed } from "../../api/feed.ts";
import type { EventFilters, Quarantined } from "../../api/types.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { RecordName } from "../../ui/record-name.tsx";
import { Time } from "../../ui/time.tsx";

/** A webhook that "never arrived" is often in quarantine, where nobody thinks to look. */
export function RefusedNotice({ filters, title }: { filters: EventFilters; title: string }): ReactNode {
  const [latest] = useFeed<Quarantined>("quarantined_webhooks", filters, {
    size: 1,
    every: 15_000,
    fillsPage: false,
  }).items;
  if (!latest) return null;
  return (
    <Notice
      tone="warn"
      title={title}
      action={
        <ButtonLink to="/quarantine" search={filters}>
          Open quarantine
        </ButtonLink>
      }
    >
      The latest came to <RecordName kind="source" id={latest.source_id} /> at <Time at={latest.received_at} />. The
      reason at that time: {latest.reason}
    </Notice>
  );
}
