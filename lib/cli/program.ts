import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { apiKeyCommand } from "./api-key.ts";
import { applyCommand, exportCommand, planCommand } from "./configuration/commands.ts";
import { doctorCommand } from "./doctor.ts";
import { EXIT, explain } from "./errors.ts";
import { eventsCommand } from "./events/command.ts";
import { paragraphs, table } from "./help.ts";
import { listenCommand } from "./listen.ts";
import { loginLinkCommand } from "./login-link.ts";
import { Output } from "./output.ts";
import { sendCommand } from "./send.ts";
import { startCommand } from "./start.ts";

const COMMANDS: ((args: string[]) => Command | Promise<Command>)[] = [
  startCommand,
  listenCommand,
  sendCommand,
  eventsCommand,
  exportCommand,
  planCommand,
  applyCommand,
  loginLinkCommand,
  apiKeyCommand,
  doctorCommand,
];

const EXAMPLES = `
Examples:
  hookrail start
  hookrail send github --secret "$WEBHOOK_SECRET"
  hookrail listen github localhost:4000/webhooks`;

const VARIABLES = table("Variables:", {
  HOOKRAIL_URL: "the gateway, like --url (default: http://127.0.0.1:3000)",
  HOOKRAIL_API_KEY: "the key to call it with; `hookrail api-key` makes one",
  HOOKRAIL_PROJECT: "a project's id, like --project (default: the first that the key may use)",
  HOOKRAIL_DEBUG: "set it to see where an error came from",
});

const EXIT_CODES = table("Exit codes:", {
  0: "done; also start, listen and events tail after Ctrl-C",
  [EXIT.failed]: "failed: it was refused, or a check failed",
  [EXIT.usage]: "usage: an argument is missing or wrong",
  [EXIT.unreachable]: "unreachable: the gateway could not be reached",
});

const ABOUT_JSON = paragraphs(
  "With --json, each result is one line of JSON on standard output. An error is " +
    '{"error": {"code", "message"}} on standard error, with the code failed, usage or unreachable.',
);

/** Runs one command, given the arguments after `hookrail`, and gives its exit code. */
export async function run(args: string[]): Promise<number> {
  const program = new Command("hookrail")
    .description("A webhook gateway for your AWS account and your laptop.")
    .version(manifest.version, "-v, --version")
    .addHelpText("after", EXAMPLES)
    .addHelpText("after", VARIABLES)
    .addHelpText("after", EXIT_CODES)
    .addHelpText("after", ABOUT_JSON)
    .configureOutput({ outputError() {} })
    .exitOverride();
  for (const command of COMMANDS) program.addCommand(inheriting(await command(args), program));
  try {
    await program.parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    // Commander also throws once it has shown the help or the version.
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    if (error instanceof CommanderError && error.code === "commander.help") return EXIT.usage;
    const { code, message } = explain(error);
    new Output({ json: args.includes("--json") }).error(code, message.replace(/\s*\n\s*/g, " "));
    if (process.env.HOOKRAIL_DEBUG) console.error(error);
    return EXIT[code];
  }
}

/** Commander passes settings on only to the subcommands that it makes itself. */
function inheriting(command: Command, parent: Command): Command {
  command.copyInheritedSettings(parent);
  for (const subcommand of command.commands) inheriting(subcommand, command);
  return command;
}
