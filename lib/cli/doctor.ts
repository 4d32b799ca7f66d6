import type { Command } from "commander";
import { Api } from "./api.ts";
import type { Status } from "./checks/check.ts";
import type { HarnessOptions } from "./checks/harness.ts";
import type { Result } from "./checks/run-checks.ts";
import { CommandError } from "./errors.ts";
import { paragraphs } from "./help.ts";
import { interruption } from "./interruption.ts";
import { command, projectOption, regionOption, stackOption } from "./options.ts";
import { type Line, Output } from "./output.ts";

interface Options extends HarnessOptions {
  json?: boolean;
  project?: string;
}

const COLOURS = { pass: "green", warn: "yellow", fail: "red", skipped: "gray" } as const;

const STATUS_WIDTH = 9;
const NAME_WIDTH = 18;

export function doctorCommand(): Command {
  return command("doctor", "Check a running gateway from end to end. It takes about a minute.", [
    "export HOOKRAIL_API_KEY=$(hookrail api-key --stack Hookrail)",
    "hookrail doctor https://d111111abcdef8.cloudfront.net --stack Hookrail",
  ])
    .argument("[url]", "the stack's AppUrl (default: HOOKRAIL_URL, or else the local gateway)")
    .option("--slow", "also wait about 18 minutes for a retry through EventBridge Scheduler")
    .addOption(stackOption("also check the Lambda quota and the SES sandbox, with your AWS credentials"))
    .addOption(regionOption())
    .addOption(projectOption())
    .addHelpText(
      "after",
      paragraphs(
        "Each check ends as pass, warn, fail or skipped, and only a fail changes the exit code. With --json it " +
          'prints {"url", "ok", "checks": [{"name", "status", "detail", "advice"}]}.',
        "It needs an editor's key in HOOKRAIL_API_KEY. It deletes the sources and destinations that it makes, " +
          "also after Ctrl-C. Its events, about a hundred, stay and count in metrics, and one request is " +
          "quarantined, which sends an alert. Use --project to keep them apart from real traffic.",
        "--stack needs the AWS permissions cloudformation:DescribeStacks, lambda:GetFunctionConfiguration, " +
          "lambda:GetAccountSettings and ses:GetAccount.",
      ),
    )
    .action(doctor);
}

async function doctor(url: string | undefined, options: Options): Promise<void> {
  const api = new Api({ ...options, url: url ?? process.env.HOOKRAIL_URL });
  const [{ Harness }, { runChecks }] = await Promise.all([
    import("./checks/harness.ts"),
    import("./checks/run-checks.ts"),
  ]);
  const output = new Output(options);
  const stopping = interruption();
  const checks: Result[] = [];
  for await (const result of runChecks(new Harness(api, options, stopping), stopping)) {
    checks.push(result);
    output.progress(...linesOf(result));
  }

  const named = (status: Status): string[] => checks.filter((each) => each.status === status).map(({ name }) => name);
  const counts = (Object.keys(COLOURS) as Status[]).map((status) => `${named(status).length} ${status}`);
  const failed = named("fail");
  output.print({ url: api.url, ok: failed.length === 0 && !stopping.aborted, checks }, "", counts.join(", "));
  if (stopping.aborted) throw new CommandError("failed", "Stopped before the last check.");
  if (failed.length === 0) return;
  throw new CommandError(failed.includes("gateway") ? "unreachable" : "failed", `Failed: ${failed.join(", ")}.`);
}

function linesOf({ name, status, detail, advice }: Result): Line[] {
  const line = [{ colour: COLOURS[status], text: status.padEnd(STATUS_WIDTH) }, name.padEnd(NAME_WIDTH), detail];
  return advice ? [line, " ".repeat(STATUS_WIDTH + NAME_WIDTH) + advice] : [line];
}
