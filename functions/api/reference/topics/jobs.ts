import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { KEPT_FOR } from "../../../core/work/job-runner.ts";
import { LEASE } from "../../../core/work/lease.ts";
import { BulkEvents, BulkReplay } from "../../events/schema.ts";
import * as Schema from "../../jobs/schema.ts";
import { BulkRequests } from "../../quarantine/schema.ts";
import { Replay, ReplayReply } from "../../tenants/schema.ts";
import { duration, type Topic, values } from "../topic.ts";

export const jobs: Topic = {
  title: "Bulk jobs",
  about: `A bulk call takes its list's filters in the body, and starts a job over what existed at that moment. A small
    job finishes within the call: for a retry or a replay, that is up to ${PAGE_SIZES.bulk} events. A longer one goes on
    as \`running\`, and resumes after a crash without skipping or doubling anything. A job that sends goes oldest first,
    and gives way to live traffic.`,
  operations: {
    "POST /events/bulk_retry": `It retries each delivery that is dead, or waiting after a failed attempt, and skips
      connections that are not active. With \`on_connection\` or \`webhook_id\`, it retries only that delivery of each
      event. It leaves cancelled deliveries alone, unless it has the filter \`outcome\` or \`sent_to\`: those name what
      a metric counts, which includes deliveries that were cancelled after a failure.`,
    "POST /events/bulk_replay": `Each event is sent with a new \`webhook-id\` and with \`X-Hookrail-Replay: true\`. That
      includes delivered events, duplicates, and events from before the connection existed. It skips events of other
      sources or tenants, events that the connection's rule or types do not match, and events whose delivery on that
      connection is unfinished.`,
    "POST /events/bulk_cancel": `With \`on_connection\`, it cancels only that connection's deliveries. Each gets the
      \`cancel_reason\` \`manual\`, and can be replayed.`,
    "DELETE /events/{id}": `The job first hides the event and cancels its deliveries. At least ${duration(LEASE)} later
      it deletes the body, headers, attempts, keys and index entries, and metrics stop counting the event. It cannot be
      stopped, and does not reach destinations or backups.

      Erasing an item of a batch also erases the batch's body, and leaves the other items. Erasing a duplicate leaves
      its original.`,
    "POST /events/bulk_erase": `Each is erased as by \`DELETE /events/{id}\`. It needs at least one filter. A batch
      takes its items with it only if you name it by its id: otherwise each item goes only if it matches too. Refused
      requests are not events, so discard those with \`POST /quarantined_webhooks/bulk_delete\`.`,
    "GET /jobs": `A job can be read for ${duration(KEPT_FOR)} after it ends.`,
    "GET /jobs/{id}": "Ask again until its `state` is no longer `running`.",
    "DELETE /jobs/{id}": `The call waits briefly for the part that is under way, so that a read just after it has the
      final count. An erasure cannot be stopped.`,
  },
  schemas: [
    {
      of: [Schema.Job, Schema.JobReply, Schema.DryRunReply, Replay, ReplayReply],
      about: "Long work that a bulk call has started, with its counts so far.",
      fields: {
        type: values("What it does.", {
          replay: "It sends events to one connection again.",
          retry: "It retries failed deliveries.",
          cancel: "It cancels unfinished deliveries.",
          release: "It releases quarantined requests.",
          discard: "It deletes quarantined requests.",
          erase: "It erases events.",
          erase_tenant: "It erases a tenant.",
        }),
        connection_id: "The connection that it is limited to, if any.",
        state: values("How far it has got.", {
          running: "It has more to go through.",
          done: "It has been through everything. What it queued may still be on its way.",
          failed: "It ended early, and `error` says why.",
          cancelled: "Someone stopped it.",
        }),
        stopping: "True if it has been stopped, and its counts are not final yet.",
        enqueued: "How many deliveries were queued or cancelled, requests released or discarded, or events erased.",
        refused: "In a release: how many requests still fail verification, and stay in quarantine.",
        duplicates: "In a release: how many requests became duplicates. `enqueued` leaves them out.",
        skipped: "What matched the filters and was left alone, commonest reason first.",
        "skipped.reason": 'Why, such as "The connection is paused."',
        "skipped.count": "How many were left for that reason.",
        reached: "The time of the last event or request that it has been through.",
        error: "Why it failed.",
        dry_run: "Marks the reply to a dry run, which has the counts that a job would reach now, and no `job`.",
        truncated: "True if there was too much to go through in one call, so that the counts cover only a part.",
      },
    },
    {
      of: [BulkEvents, BulkReplay, BulkRequests],
      fields: {
        ids: "Only these, if they also match the other filters.",
        dry_run: "True counts what the call would do, and changes nothing.",
        connection_id: "The connection to send them to. It must be active.",
      },
    },
    {
      of: [Schema.JobQuery],
      fields: {
        state: "Only jobs in this state. One that is still stopping counts as `running`.",
      },
    },
  ],
};
