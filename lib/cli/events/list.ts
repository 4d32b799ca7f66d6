import type { Command } from "commander";
import type { ListedEvent } from "../../client/index.ts";
import { CommandError } from "../errors.ts";
import { rowOf } from "./display.ts";
import { type EventsOptions, filteredCommand, type Search, startSearch } from "./filters.ts";
import { counted } from "./progress.ts";

/** The most that the API gives in one call. */
export const PAGE_SIZE = 100;

export function listCommand(): Command {
  return filteredCommand("list", "List events, newest first.", [
    "hookrail events list --source stripe --status failed",
    `hookrail events list --rule '{"body": {"amount": {"$gt": 1000}}}' --limit 500 --json`,
  ])
    .option("--limit <count>", "how many to list at most", "50")
    .action(list);
}

async function list(options: EventsOptions & { limit: string }): Promise<void> {
  const limit = Number(options.limit);
  if (!Number.isInteger(limit) || limit < 1) {
    throw new CommandError("usage", `--limit must be a whole number from 1, not "${options.limit}".`);
  }
  using search = await startSearch(options);
  const { output, progress } = search;
  let count = 0;
  for await (const event of matches(search, Math.min(limit, PAGE_SIZE))) {
    progress.clear();
    output.print(event, rowOf(event));
    if (++count === limit) return output.note(`Stopped at ${counted(limit, "event")}. --limit lists more.`);
  }
  progress.clear();
  if (count === 0) output.note("No event matches.");
}

/** The matching events, newest first. Between pages it says how far the search has got. */
export async function* matches(
  { api, filters, progress }: Search,
  limit: number,
  include?: "details",
): AsyncGenerator<ListedEvent> {
  let count = 0;
  for await (const { events, searched_to } of api.pages("/events", { query: { ...filters, limit, include } })) {
    yield* events;
    count += events.length;
    if (searched_to) progress.update(`${counted(count, "event")} so far, searched back to ${searched_to}`);
  }
}
