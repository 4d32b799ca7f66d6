import { once } from "node:events";
import type { Command } from "commander";
import type { Host } from "../local/host.ts";
import { paragraphs, table } from "./help.ts";
import { interruption } from "./interruption.ts";
import { command } from "./options.ts";
import { Output } from "./output.ts";

const VARIABLES = table("Variables:", {
  PORT: "the port to listen on; 0 takes a free one (default: 3000)",
  HOST: "the address to listen on (default: 127.0.0.1)",
  HOOKRAIL_DATA_DIR: "the folder that holds all state; one gateway at a time can use it (default: .hookrail)",
  HOOKRAIL_API_KEY:
    "a key to register for the first organisation; it is never printed (default: the first start makes one, " +
    "and shows it once)",
  HOOKRAIL_PUBLIC_URL: "the base of ingest URLs and links; set it behind a tunnel (default: the local address)",
  HOOKRAIL_ALLOW_CIDRS:
    "private ranges that deliveries may reach, with commas between; empty means none (default: loopback)",
  HOOKRAIL_TENANT_ALLOW_CIDRS:
    "the same for tenants' endpoints, to which the ranges above do not apply (default: none)",
  HOOKRAIL_LOG_LEVEL: "info, or warn to leave out the line for each request and attempt (default: info)",
  HOOKRAIL_OWNER_EMAIL: "the first owner's address; the first GitHub account to sign in with it becomes that owner",
  HOOKRAIL_MAIL_FROM:
    "the sender of mail, which is written to mail/ in the data folder; empty means no mail (default: " +
    "hookrail@localhost)",
  HOOKRAIL_GITHUB_CLIENT_ID: "the id of an OAuth app, which turns on GitHub sign-in",
  HOOKRAIL_GITHUB_CLIENT_SECRET: "that app's secret",
  HOOKRAIL_GITHUB_URL: "for GitHub Enterprise (default: https://github.com)",
  HOOKRAIL_GITHUB_API_URL: "for GitHub Enterprise (default: https://api.github.com)",
});

export function startCommand(): Command {
  return command("start", "Run the gateway on this machine. It needs no AWS account.", [
    "hookrail start",
    "PORT=8080 HOOKRAIL_DATA_DIR=~/webhooks hookrail start",
  ])
    .addHelpText("after", VARIABLES)
    .addHelpText(
      "after",
      paragraphs(
        "It prints its address and a sign-in link, and then logs lines of JSON. With --json the first part is " +
          '{"url", "data_dir", "login_url", "api_key"}, where api_key is null unless this start made one.',
        "Ctrl-C gives open work three seconds. Whatever is cut off resumes after the next start.",
      ),
    )
    .action(start);
}

async function start(flags: { json?: boolean }): Promise<void> {
  const stopping = once(interruption(), "abort");
  const { optionsFromEnvironment } = await import("../local/options.ts");
  const options = optionsFromEnvironment(process.env);
  const [{ startHost }, { removeRunFile, writeRunFile }, { mintLoginLink }] = await Promise.all([
    import("../local/host.ts"),
    import("../local/run-file.ts"),
    import("../../functions/core/team/operator.ts"),
  ]);

  const { dataDir } = options;
  const host = await startHost(options);
  try {
    await writeRunFile(dataDir, { access: host.services.access, settings: host.runtime.settings });
    welcome(new Output(flags), host, dataDir, await mintLoginLink(host.runtime), options.apiKey !== undefined);
    await stopping;
  } finally {
    await removeRunFile(dataDir);
    await host.stop();
  }
}

function welcome(output: Output, { url, newApiKey }: Host, dataDir: string, link: string, isKeySet: boolean): void {
  const aboutKey = newApiKey
    ? ["Your API key, shown only this once:", `  export HOOKRAIL_API_KEY=${newApiKey}`, ""]
    : ["Lost your API key? `hookrail api-key` makes another.", ""];
  const key = newApiKey ?? "$HOOKRAIL_API_KEY";
  output.print(
    { url, data_dir: dataDir, login_url: link, api_key: newApiKey ?? null },
    "",
    `Hookrail is running at ${url}, with its data in ${dataDir}`,
    "",
    "Sign in with this link, which works once, for 15 minutes:",
    `  ${link}`,
    "",
    ...(isKeySet ? [] : aboutKey),
    "Make your first source:",
    `  curl ${url}/api/v1/sources -H "Authorization: Bearer ${key}" -d '{"name":"Demo"}'`,
    "",
  );
}
