import { Command } from "commander";
import { StartupError } from "../local/startup-error.ts";
import { startCommand } from "./start.ts";

export async function run(argv: string[]): Promise<void> {
  const program = new Command("hookrail").description("A webhook gateway for your AWS account and your laptop.");
  program.addCommand(startCommand());
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
