import { type Command, Option } from "commander";
import { CommandError } from "../errors.ts";
import { paragraphs } from "../help.ts";
import { detailOf } from "./display.ts";
import { type EventsOptions, filteredCommand, hasFilter, type Search, startSearch } from "./filters.ts";
import { matches } from "./list.ts";

export function getCommand(): Command {
  return filteredCommand("get", "Show one event, with its deliveries, attempts and body.", [
    "hookrail events get evt_01JGZ3Q8M5T7W9XB2C4D6E8F0H",
    "hookrail events get --key ord_1042 --body > order.json",
  ])
    .argument("[id]", "the event (default: the newest that matches the filters)")
    .addOption(new Option("--body", "write only the body's exact bytes").conflicts("json"))
    .addHelpText("after", paragraphs("With --json it prints the event as the API gives it, with its attempts."))
    .action(get);
}

async function get(typedId: string | undefined, options: EventsOptions & { body?: boolean }): Promise<void> {
  using search = await startSearch(options, { id: typedId });
  const { api, filters, output, progress } = search;
  if (!hasFilter(filters)) throw new CommandError("usage", "Give an event's id, or a filter such as --webhook-id.");
  const path = { id: await newestMatch(search) };
  progress.clear();

  if (options.body) {
    const bytes = await api.call("GET /events/{id}/body", { path });
    if (process.stdout.isTTY) output.printLines({}, Buffer.from(bytes).toString().split(/\r?\n/));
    else await output.stream([bytes]);
    return;
  }
  const [{ event }, attempts] = await Promise.all([
    api.call("GET /events/{id}", { path }),
    Array.fromAsync(api.list("/events/{id}/attempts", { path })),
  ]);
  output.printLines({ ...event, attempts }, detailOf(event, attempts));
}

async function newestMatch(search: Search): Promise<string> {
  for await (const { id } of matches(search, 1)) return id;
  throw new CommandError("failed", "No event matches.");
}
