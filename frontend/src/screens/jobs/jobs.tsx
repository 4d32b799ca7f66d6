import type { ReactNode } from "react";
import { usePages } from "../../api/pages.ts";
import type { Job } from "../../api/types.ts";
import { capitalised } from "../../text/labels.ts";
import { Badge } from "../../ui/badge.tsx";
import { FeedView } from "../../ui/feed-view.tsx";
import { ListChecks } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { byId, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Skipped } from "./skipped.tsx";
import { jobName, jobState, tally } from "./wording.ts";

export function JobsPage(): ReactNode {
  const list = usePages<Job>("jobs", {}, { size: 20, every: 10_000 });
  return (
    <Page title="Jobs" about="The bulk actions of the last 7 days.">
      <FeedView feed={list} empty={<Empty icon={ListChecks} title="No recent jobs" />}>
        {(jobs) => (
          <Table
            label="Jobs"
            rows={jobs}
            rowKey={byId}
            columns={[
              { header: "Job", cell: jobName },
              {
                header: "State",
                cell: (job) => <Badge tone={jobState(job)[1]}>{capitalised(jobState(job)[0])}</Badge>,
              },
              { header: "Result", grows: true, cell: (job) => <Result job={job} /> },
              { header: "ID", isExtra: true, cell: ({ id }) => <code className="text-muted">{id}</code> },
              { header: "Started", isNumber: true, isMinor: true, cell: (job) => <Time at={job.created_at} /> },
            ]}
          />
        )}
      </FeedView>
    </Page>
  );
}

function Result({ job }: { job: Job }): ReactNode {
  return (
    <div className="whitespace-normal">
      {tally(job.type, job)}
      <div className="text-muted">
        {job.error}
        <Skipped type={job.type} skipped={job.skipped} />
      </div>
    </div>
  );
}
