import type { Command } from "commander";
import { type BulkReply, type DryRunReply, type Job, JobError } from "../../client/index.ts";
import { CommandError } from "../errors.ts";
import { paragraphs } from "../help.ts";
import { type EventsOptions, filteredCommand, hasFilter, PATIENT, type Search, startSearch } from "./filters.ts";
import { counted } from "./progress.ts";

interface Options extends EventsOptions {
  all?: boolean;
  dryRun?: boolean;
  wait: boolean;
}

export function retryCommand(): Command {
  return bulkCommand("retry", "Retry the failed deliveries of matching events now.", [
    "hookrail events retry --on-connection billing --from 2027-01-31T09:00",
    "hookrail events retry --all",
  ]).action(retry);
}

export function replayCommand(): Command {
  return bulkCommand("replay", "Send matching events to one connection again, also those that it has had.", [
    "hookrail events replay --connection billing --type 'invoice.*' --from 2027-01-31",
    "hookrail events replay evt_01JGZ3Q8M5T7W9XB2C4D6E8F0H --connection billing",
  ])
    .requiredOption("--connection <name or id>", "the connection to send them through: its name, key or id")
    .action(replay);
}

function bulkCommand(name: string, description: string, examples: string[]): Command {
  return filteredCommand(name, description, examples)
    .argument("[id]", "only this event")
    .option("--all", "take every event; without it, an id or a filter is required")
    .option("--dry-run", "count what it would send, and send nothing")
    .option("--no-wait", "print the job without waiting for its end")
    .addHelpText(
      "after",
      paragraphs(
        "It needs an editor's key in HOOKRAIL_API_KEY. It starts a job and waits for it; the job goes on after " +
          "Ctrl-C. With --json it prints the job. It waits half a minute for a gateway that is away.",
      ),
    );
}

async function retry(id: string | undefined, options: Options): Promise<void> {
  using search = await startBulk(id, options);
  const body = { ...search.filters, dry_run: options.dryRun === true };
  await report(search, await search.api.call("POST /events/bulk_retry", { body }), options);
}

async function replay(id: string | undefined, options: Options & { connection: string }): Promise<void> {
  using search = await startBulk(id, options);
  const connection_id = await search.api.connectionId(options.connection);
  const body = { ...search.filters, connection_id, dry_run: options.dryRun === true };
  await report(search, await search.api.call("POST /events/bulk_replay", { body }), options);
}

async function startBulk(id: string | undefined, options: Options): Promise<Search> {
  const search = await startSearch(options, { id, retries: PATIENT });
  const isFiltered = hasFilter(search.filters);
  if (!isFiltered && !options.all) {
    throw new CommandError("usage", "Give an event's id or a filter, or --all to take every event.");
  }
  if (isFiltered && options.all)
    throw new CommandError("usage", "--all takes every event, so it takes no id or filter.");
  return search;
}

async function report({ api, output, progress }: Search, reply: BulkReply, { wait }: Options): Promise<void> {
  function print(result: Job | DryRunReply): void {
    progress.clear();
    output.print(
      result,
      summaryOf(result),
      ...result.skipped.map(({ reason, count }) => `  Skipped ${count}: ${reason}`),
    );
  }
  if ("dry_run" in reply) return print(reply);
  if (!wait) return print(reply.job);
  try {
    print(await api.waitForJob(reply.job, { onProgress: (job) => progress.update(summaryOf(job)) }));
  } catch (error) {
    progress.clear();
    if (error instanceof JobError) print(error.job);
    else output.note(`The job ${reply.job.id} goes on by itself. Do not start it again.`);
    throw error;
  }
}

function summaryOf(result: Job | DryRunReply): string {
  const deliveries = counted(result.enqueued, "delivery", "deliveries");
  if ("dry_run" in result) return `Would queue ${result.truncated ? "at least " : ""}${deliveries}.`;
  const { id, state, reached } = result;
  return `${id} ${state}: ${deliveries} queued${state === "running" && reached ? `, at ${reached}` : ""}`;
}
