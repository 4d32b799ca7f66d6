/** Options that several commands share. */
import { Command, Option } from "commander";

export function command(name: string, description: string, examples: string[]): Command {
  return new Command(name)
    .description(description)
    .option("--json", "print one line of JSON for each result")
    .addHelpText("after", `\nExamples:\n${examples.map((line) => `  ${line}`).join("\n")}`);
}

export function urlOption(): Option {
  return new Option("--url <url>", "the gateway, if not http://127.0.0.1:3000").env("HOOKRAIL_URL");
}

export function projectOption(): Option {
  return new Option("--project <id>", "the project, if not the key's first").env("HOOKRAIL_PROJECT");
}

export function stackOption(purpose: string): Option {
  return new Option("--stack <name>", purpose);
}

export function regionOption(): Option {
  return new Option("--region <region>", "the stack's region, if not that of your AWS profile");
}
