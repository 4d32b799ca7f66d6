import type { Command } from "commander";
import { paragraphs } from "./help.ts";
import type { OperatorOptions } from "./operator.ts";
import { command, withOperatorOptions } from "./options.ts";
import { Output } from "./output.ts";

export function loginLinkCommand(): Command {
  const loginLink = command("login-link", "Print a link that signs you in once, within 15 minutes.", [
    "hookrail login-link",
    "hookrail login-link --stack Hookrail --email you@example.com",
  ])
    .option("--email <email>", "the member to sign in (default: the owner)")
    .addHelpText("after", paragraphs('It prints only the link, or with --json {"url"}.'));
  return withOperatorOptions(loginLink).action(async (options: OperatorOptions & { email?: string }) => {
    const { asOperator } = await import("./operator.ts");
    const { mintLoginLink } = await import("../../functions/core/team/operator.ts");
    const { result: url, isStopped } = await asOperator(options, (runtime) => mintLoginLink(runtime, options));
    const output = new Output(options);
    output.print({ url }, url);
    if (isStopped) output.note("No gateway is running on this data folder. Start it before you open the link.");
  });
}
