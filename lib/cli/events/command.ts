import { Command } from "commander";

/** Its subcommands make their options from the API's schemas, which are slow to load. So other commands go without. */
export async function eventsCommand(args: string[]): Promise<Command> {
  const events = new Command("events").description("Find, follow, export, retry and replay events.");
  if (!args.includes("events")) return events;
  const [{ listCommand }, { getCommand }, { tailCommand }, { exportCommand }, { retryCommand, replayCommand }] =
    await Promise.all([
      import("./list.ts"),
      import("./get.ts"),
      import("./tail.ts"),
      import("./export.ts"),
      import("./bulk.ts"),
    ]);
  for (const command of [listCommand, getCommand, tailCommand, exportCommand, retryCommand, replayCommand]) {
    events.addCommand(command());
  }
  return events;
}
