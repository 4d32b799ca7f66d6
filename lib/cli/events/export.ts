import type { Command } from "commander";
import { pMapIterable } from "p-map";
import { type EventDetail, HookrailError, type ListedEvent } from "../../client/index.ts";
import type { Api } from "../api.ts";
import { CommandError } from "../errors.ts";
import { paragraphs } from "../help.ts";
import { jsonLine } from "../output.ts";
import { type EventsOptions, filteredCommand, PATIENT, startSearch } from "./filters.ts";
import { matches, PAGE_SIZE } from "./list.ts";
import { counted } from "./progress.ts";

/**
 * For the events that are too large to come with their page. Each read is an invocation of the API, and a new AWS
 * account has ten in all, some of which ingest needs.
 */
const AT_ONCE = 4;

type Unread = ListedEvent & { error: string };

export function exportCommand(): Command {
  return filteredCommand("export", "Write events with their exact bodies as JSON lines, newest first.", [
    "hookrail events export --source stripe --from 2027-01-01 --to 2027-01-31 > january.jsonl",
  ])
    .addHelpText(
      "after",
      paragraphs(
        "Each line is an event as the API gives it. Its exact bytes are body, in UTF-8, or else body_base64. " +
          "With a viewer's key, credentials are masked. An event whose body cannot be read gets an error in its " +
          "place, and the exit code is then 1. It waits half a minute for a gateway that is away.",
      ),
    )
    .action(exportEvents);
}

async function exportEvents(options: EventsOptions): Promise<void> {
  using search = await startSearch(options, { retries: PATIENT });
  const { api, output, progress } = search;
  const counts = { whole: 0, unread: 0 };

  async function* lines(): AsyncGenerator<string> {
    const read = (listed: ListedEvent): Promise<EventDetail | Unread | undefined> => readWhole(api, listed);
    for await (const event of pMapIterable(matches(search, PAGE_SIZE, "details"), read, { concurrency: AT_ONCE })) {
      if (!event) continue;
      counts["error" in event ? "unread" : "whole"]++;
      if (process.stdout.isTTY) progress.clear();
      yield `${jsonLine(event)}\n`;
    }
  }

  await output.stream(lines());
  progress.clear();
  output.note(`Exported ${counted(counts.whole, "event")}.`);
  if (counts.unread === 0) return;
  throw new CommandError(
    "failed",
    `${counted(counts.unread, "event")} could not be read, and got an "error" for a body.`,
  );
}

/** Undefined if the event has been pruned or erased since it was listed. */
async function readWhole(api: Api, listed: ListedEvent): Promise<EventDetail | Unread | undefined> {
  const { details, body_preview: _, ...row } = listed;
  if (details) return { ...row, ...details };
  const path = { id: listed.id };
  try {
    const { event } = await api.call("GET /events/{id}", { path });
    if (event.body !== undefined || event.body_base64 !== undefined) return event;
    const bytes = await api.call("GET /events/{id}/body", { path });
    return { ...event, body_base64: Buffer.from(bytes).toString("base64") };
  } catch (error) {
    if (!(error instanceof HookrailError)) throw error;
    if (error.code === "not_found") return undefined;
    // One body that is missing from storage must not keep all older events from being exported.
    if (error.code === "unavailable") return { ...listed, error: error.message };
    throw error;
  }
}
