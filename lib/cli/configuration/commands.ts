import type { Command } from "commander";
import type { ApiOptions } from "../api.ts";
import { paragraphs, table } from "../help.ts";
import { command, projectOption, urlOption } from "../options.ts";
import { placeholder } from "./placeholders.ts";

export interface Options extends ApiOptions {
  json?: boolean;
  prune?: boolean;
  manager?: string;
  takeOver?: boolean;
}

export function exportCommand(): Command {
  return command("export", "Print the project's sources, destinations and connections as YAML, without secrets.", [
    "hookrail export > hookrail.yaml",
  ])
    .addOption(urlOption())
    .addOption(projectOption())
    .addHelpText(
      "after",
      paragraphs(
        "It needs an editor's key in HOOKRAIL_API_KEY, because it saves a key on each record that has none. " +
          "Each secret is written as a placeholder for a variable. So is a URL with a login, a query, a chat " +
          "format, or a subdomain or path that is not plain words. Signing secrets are left out.",
      ),
    )
    .action(async (options: Options) => (await import("./export.ts")).exportProject(options));
}

export function planCommand(): Command {
  const plan = command("plan", "Check a configuration file, and show what applying it would change.", [
    "hookrail plan hookrail.yaml --prune",
  ]);
  return takingFile(plan).action(async (path, options) => (await import("./apply.ts")).plan(path, options));
}

export function applyCommand(): Command {
  const apply = command("apply", "Make the project what a configuration file says.", [
    "STRIPE_SECRET=whsec_… hookrail apply hookrail.yaml",
    "hookrail apply billing.yaml --manager billing --prune",
  ]);
  return takingFile(apply).action(async (path, options) => (await import("./apply.ts")).apply(path, options));
}

function takingFile(base: Command): Command {
  return base
    .argument("<file>", "YAML or JSON, in UTF-8; - reads standard input")
    .option(
      "--prune",
      "also delete this manager's records that the file no longer has. One with unfinished deliveries takes no " +
        "new events, and is kept for a later prune",
    )
    .option(
      "--manager <name>",
      "the name under which this file owns its records; give each file of a project its own (default: " +
        "configuration)",
    )
    .option("--take-over", "also change records that another file or a CDK stack manages, and manage them from now on")
    .addOption(urlOption())
    .addOption(projectOption())
    .addHelpText(
      "after",
      table("Placeholders in the file's values:", {
        [placeholder("NAME")]: "that variable; unset or empty is an error",
        [placeholder("path", "file")]: "that file's text; the path is relative to the configuration file",
        [`$${placeholder("NAME")}`]: `the text ${placeholder("NAME")} itself`,
      }),
    )
    .addHelpText(
      "after",
      paragraphs(
        "It needs an editor's key in HOOKRAIL_API_KEY. A file with any error changes nothing. An apply that is " +
          "cut off is finished by the next.",
      ),
    );
}
