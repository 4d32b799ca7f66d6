import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { Source } from "../client/index.ts";
import { Api, type ApiOptions, errorOf, exchange } from "./api.ts";
import { CommandError } from "./errors.ts";
import { paragraphs } from "./help.ts";
import { command, projectOption, urlOption } from "./options.ts";
import { excerpt, Output } from "./output.ts";
import { typedUrl } from "./urls.ts";

interface Options extends ApiOptions {
  json?: boolean;
  provider?: string;
  secret?: string;
  type?: string;
  body?: string;
}

const LOOKS_LIKE_A_URL = /^https?:|^(localhost|[\d.]+)?:\d+(\/|$)|\/ingest\//i;

export function sendCommand(): Command {
  return command("send", "Post a test webhook, signed as its provider would sign it.", [
    'hookrail send payments --secret "$STRIPE_WEBHOOK_SECRET" --type invoice.paid',
    "hookrail send https://hooks.example.com/ingest/<token> --provider github --secret s3cret",
    "jq . event.json | hookrail send payments --body -",
  ])
    .argument("<source>", "its name, key or id; or a URL, such as its ingest URL or your own server's")
    .option("--provider <preset>", "whose webhook to imitate (default: the source's provider or HMAC settings)")
    .addOption(
      new Option(
        "--secret <secret>",
        "the source's verification secret, which the gateway never gives out; for a provider that signs with a " +
          "key pair, the private key",
      ).env("HOOKRAIL_SECRET"),
    )
    .option("--type <type>", "the event type of the provider's example")
    .option("--body <file>", "send this file in place of the example; - reads standard input")
    .addOption(urlOption())
    .addOption(projectOption())
    .addHelpText(
      "after",
      paragraphs(
        "A source's name needs an editor's key in HOOKRAIL_API_KEY. A URL needs no key, and --provider says how " +
          'to sign. With --json it prints {"status", "event_id"}.',
      ),
    )
    .action(send);
}

async function send(typed: string, options: Options): Promise<void> {
  const source = LOOKS_LIKE_A_URL.test(typed.trim()) ? undefined : await new Api(options).source(typed);
  const url = typedUrl(source ? ingestUrlOf(source) : typed, "The ingest URL", "https").href;
  const body = options.body === undefined ? undefined : await readBody(options.body);
  const { testWebhook } = await import("./test-webhook.ts");
  const request = testWebhook({ ...options, url, body }, source);

  const reply = await exchange(request.url, request);
  const { status } = reply;
  if (status >= 300) {
    const why = errorOf(reply)?.message ?? excerpt(reply.bytes.toString());
    throw new CommandError("failed", `The webhook was refused with HTTP ${status}${why ? `: ${why}` : "."}`);
  }
  const id = reply.headers.get("x-hookrail-event-id");
  new Output(options).print({ status, event_id: id }, `Accepted with HTTP ${status}${id ? `, as ${id}` : "."}`);
}

function ingestUrlOf({ id, name, url, event_types }: Source): string {
  if (event_types) {
    throw new CommandError(
      "failed",
      `${name} takes no webhooks. Publish to it with POST /api/v1/sources/${id}/events.`,
    );
  }
  if (!url) throw new CommandError("failed", "A viewer's key does not show ingest URLs. Use an editor's, or the URL.");
  return url;
}

async function readBody(path: string): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CommandError(
      "usage",
      `--body takes a file, or - for standard input, and cannot read "${path}" (${code}).`,
    );
  }
}
