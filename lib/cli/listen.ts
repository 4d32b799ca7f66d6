import { hostname, userInfo } from "node:os";
import type { Command } from "commander";
import { Api, type ApiOptions } from "./api.ts";
import { CommandError } from "./errors.ts";
import { paragraphs, table } from "./help.ts";
import { interruption } from "./interruption.ts";
import { Display } from "./listener/display.ts";
import { Forwarder } from "./listener/forwarder.ts";
import { command, projectOption, urlOption } from "./options.ts";
import { Output } from "./output.ts";
import { asTyped, isSameServer, typedUrl } from "./urls.ts";

interface Options extends ApiOptions {
  json?: boolean;
  name?: string;
  tenant?: string;
  timeout?: string;
}

export function listenCommand(): Command {
  return command("listen", "Forward a source's events to this machine, with those that came while you were away.", [
    "export HOOKRAIL_URL=https://hooks.example.com HOOKRAIL_API_KEY=...",
    "hookrail listen stripe 4000",
    "hookrail listen github localhost:4000/webhooks --name review-app --timeout 600",
  ])
    .argument("<source>", "its id, its key, or its name in any letter case")
    .argument("<local-url>", "where to send them: a URL, or only a port")
    .option(
      "--name <name>",
      "the listener, for which events wait while it is stopped. Commands with the same name share the events. " +
        "Set it in a container, whose host name changes (default: <user>@<machine>)",
    )
    .option("--tenant <tenant>", "receive the events that are published for this tenant")
    .option(
      "--timeout <seconds>",
      "how long your server may take, up to 3600 (default: the timeout_seconds of the listener's destination, " +
        "which starts at 30)",
    )
    .addOption(urlOption())
    .addOption(projectOption())
    .addHelpText(
      "after",
      table("With --json, each line has a kind:", {
        listening: "name, source_id, connection_id, url",
        result: "event_id, type, succeeded, response_status, duration_ms, error",
        state: "subject (gateway, server or connection), state, message",
      }),
    )
    .addHelpText(
      "after",
      paragraphs(
        "It needs an editor's key in HOOKRAIL_API_KEY, and opens no port. While your server is down, events wait. " +
          "A reply other than 2xx fails that delivery, and the next event is sent. A listener that has not run for " +
          "7 days is removed, with the events that wait for it.",
      ),
    )
    .action(listen);
}

async function listen(typedSource: string, localUrl: string, options: Options): Promise<void> {
  const target = typedUrl(localUrl, "The local URL", "http");
  const timeoutSeconds = options.timeout === undefined ? undefined : seconds(options.timeout);
  const api = new Api(options);
  if (isSameServer(target, new URL(api.url)) && !target.pathname.startsWith("/ingest/")) {
    throw new CommandError(
      "usage",
      `${target.origin} is the gateway itself. Give your own server, or set HOOKRAIL_URL.`,
    );
  }
  const source = await api.source(typedSource);
  const registration = { source_id: source.id, name: options.name ?? defaultName(), tenant: options.tenant };
  const display = new Display(new Output(options), source, target);
  const url = asTyped(target, localUrl);
  await new Forwarder({ api, registration, target, url, timeoutSeconds, display, stopping: interruption() }).run();
}

function seconds(typed: string): number {
  const value = Number(typed.trim().replace(/\s*s$/i, ""));
  if (value > 0 && value <= 3600) return value;
  throw new CommandError("usage", `--timeout must be a number of seconds, up to 3600, not "${typed}".`);
}

function defaultName(): string {
  // A laptop's domain changes with the network that it is on.
  return `${userName()}@${hostname().split(".")[0]}`;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user who has no entry in /etc/passwd.
    return String(process.getuid?.());
  }
}
