import type { Command } from "commander";
import { CommandError } from "./errors.ts";
import { paragraphs } from "./help.ts";
import type { OperatorOptions } from "./operator.ts";
import { command, withOperatorOptions } from "./options.ts";
import { Output } from "./output.ts";

export function apiKeyCommand(): Command {
  const apiKey = command("api-key", "Print a new admin key of the first organisation. It is shown only this once.", [
    "export HOOKRAIL_API_KEY=$(hookrail api-key)",
    'hookrail api-key --stack Hookrail --name "Deploy script"',
  ])
    .option("--name <name>", "what the list of keys calls it, up to 200 characters (default: Operator's key)")
    .addHelpText("after", paragraphs('It prints only the key, or with --json {"key"}.'));
  return withOperatorOptions(apiKey).action(async (options: OperatorOptions & { name?: string }) => {
    if (!/^\P{Cc}{0,200}$/u.test(options.name?.trim() ?? "")) {
      throw new CommandError("usage", "--name must be one line of at most 200 characters.");
    }
    const { asOperator } = await import("./operator.ts");
    const { mintApiKey } = await import("../../functions/core/team/operator.ts");
    const { result: key } = await asOperator(options, (runtime) => mintApiKey(runtime, options));
    new Output(options).print({ key }, key);
  });
}
