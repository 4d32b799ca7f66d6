/** Options that several commands share. */

import { Command, Option } from "commander";
import { paragraphs, table } from "./help.ts";

export function command(name: string, description: string, examples: string[]): Command {
  return new Command(name)
    .description(description)
    .option("--json", "print one line of JSON for each result")
    .addHelpText("after", `\nExamples:\n${examples.map((line) => `  ${line}`).join("\n")}`);
}

export function urlOption(): Option {
  return new Option("--url <url>", "the gateway; on AWS, the stack's AppUrl (default: http://127.0.0.1:3000)").env(
    "HOOKRAIL_URL",
  );
}

export function projectOption(): Option {
  return new Option("--project <id>", "the project (default: the first that HOOKRAIL_API_KEY may use)").env(
    "HOOKRAIL_PROJECT",
  );
}

export function stackOption(purpose: string): Option {
  return new Option("--stack <name>", purpose);
}

export function regionOption(): Option {
  return new Option("--region <region>", "the stack's region (default: that of your AWS profile)");
}

/** For the commands that write to a gateway's data themselves, and so need no API key. */
export function withOperatorOptions(base: Command): Command {
  return base
    .addOption(stackOption("use this stack, with your AWS credentials, and not the data folder"))
    .addOption(regionOption())
    .addHelpText(
      "after",
      paragraphs(
        "Without --stack it uses HOOKRAIL_DATA_DIR (default: .hookrail), whether or not a gateway is running on " +
          "it.",
      ),
    )
    .addHelpText(
      "after",
      table("AWS permissions that --stack needs:", {
        "On the stack": "cloudformation:DescribeStacks",
        "On its OperatorFunction": "lambda:GetFunctionConfiguration",
        "On its KeptKeySecretArn": "secretsmanager:GetSecretValue",
        "On its KeptTableName": "dynamodb:BatchGetItem, Query and PutItem",
      }),
    );
}
