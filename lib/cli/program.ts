import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { apiKeyCommand } from "./api-key.ts";
import { applyCommand, exportCommand, planCommand } from "./configuration/commands.ts";
import { doctorCommand } from "./doctor.ts";
import { EXIT, explain } from "./errors.ts";
import { eventsCommand } from "./events/command.ts";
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

const EPILOGUE = `
Examples:
  hookrail start
  hookrail send github --secret "$WEBHOOK_SECRET"
  hookrail listen github localhost:4000/webhooks

Exit codes:
  0  done
  ${EXIT.failed}  failed or refused
  ${EXIT.usage}  wrong arguments
  ${EXIT.unreachable}  the gateway could not be reached`;

/** Runs one command, given the arguments after `hookrail`, and gives its exit code. */
export async function run(args: string[]): Promise<number> {
  const program = new Command("hookrail")
    .description("A webhook gateway for your AWS account and your laptop.")
    .version(manifest.version, "-v, --version")
    .addHelpText("after", EPILOGUE)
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
