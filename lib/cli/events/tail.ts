import type { Command } from "commander";
import { SECOND } from "../../../functions/core/platform/clock.ts";
import { pause } from "../../client/transport.ts";
import { explain } from "../errors.ts";
import { paragraphs } from "../help.ts";
import { interruption } from "../interruption.ts";
import { rowOf } from "./display.ts";
import { type EventsOptions, filteredCommand, type Search, startSearch } from "./filters.ts";
import { Follower } from "./follower.ts";

export function tailCommand(): Command {
  return filteredCommand("tail", "Print events as they come, each once. With --from, it starts at that time.", [
    "hookrail events tail --source stripe",
    "hookrail events tail --status failed --json | jq .id",
  ])
    .addHelpText(
      "after",
      paragraphs(
        "Under a filter such as --status failed, an event is printed when it comes to match. If the gateway goes " +
          "away, the command waits for it and catches up. An event that was slow to be stored can come 30 seconds " +
          "late, and out of order.",
      ),
    )
    .action(tail);
}

async function tail(options: EventsOptions): Promise<void> {
  using search = await startSearch(options, { retries: 0 });
  const stopping = AbortSignal.any([interruption(), search.output.closed()]);
  try {
    const follower = new Follower(search.api, search.filters, stopping);
    await follower.begin();
    search.output.note("Waiting for events. Ctrl-C stops.");
    await follow(follower, search, stopping);
  } catch (error) {
    if (!stopping.aborted) throw error;
  }
}

async function follow(follower: Follower, { output, progress }: Search, stopping: AbortSignal): Promise<void> {
  let isAway = false;
  while (!stopping.aborted && !follower.isOver) {
    try {
      const events = await follower.poll((searchedTo) =>
        progress.update(`Catching up, searched back to ${searchedTo}`),
      );
      progress.clear();
      if (isAway) output.note("The gateway is back.");
      isAway = false;
      for (const event of events) output.print(event, rowOf(event));
    } catch (error) {
      const { code, message } = explain(error);
      if (code !== "unreachable") throw error;
      progress.clear();
      if (!isAway) output.note(`${message} Trying again until it is back.`);
      isAway = true;
    }
    await pause(SECOND, stopping);
  }
}
