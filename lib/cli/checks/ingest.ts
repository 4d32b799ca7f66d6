/** What API Gateway does to a request on its way in. */
import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { MAX_BODY_BYTES } from "../../../functions/core/message/body-view.ts";
import { type Check, type Finding, fail, pass, warn } from "./check.ts";
import type { Harness, Webhook } from "./harness.ts";

export const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
export const BINARY = { "content-type": "application/octet-stream" };

const JSON_TEXT = '{ "b":1.0, "a":"é\\/😀", "id":1152921506151679042 }\n';
const REWRITING =
  "Something in front of the ingest URL changes or refuses bodies. Point providers at API Gateway itself.";

export const ingest: Check = {
  name: "ingest",
  needs: "authorization",
  async run(harness) {
    const fault = await faultOf(harness, { body: JSON_TEXT });
    if (!fault) return pass("JSON is stored byte for byte.");
    return fail(
      `JSON ${fault}.`,
      "Check the ingest domain (locally, HOOKRAIL_PUBLIC_URL) and the ingest function's log.",
    );
  },
};

export const binaryBodies: Check = {
  name: "binary_bodies",
  needs: "ingest",
  run: (harness) =>
    allIntact(harness, "Binary data and forms are stored byte for byte.", {
      "Binary data": { body: EVERY_BYTE, headers: BINARY },
      "A form": { body: "e=%5B1%5D&t=a+b%20c&t=2", headers: { "content-type": "application/x-www-form-urlencoded" } },
    }),
};

export const gzip = underTextType("gzip", "Gzipped JSON", {
  body: gzipSync(JSON_TEXT),
  headers: { "content-encoding": "gzip" },
});

export const latin1 = underTextType("latin1_text", "Text that is not UTF-8", {
  body: Buffer.from("café", "latin1"),
  headers: { "content-type": "text/plain; charset=iso-8859-1" },
});

export const requestLine: Check = {
  name: "path_and_query",
  needs: "ingest",
  async run(harness) {
    // API Gateway decodes the path, and leaves the query as it was sent.
    const [path, query] = ["/a%2Fb%20c", "a=1&a=2&b=x%2Cy"];
    const { id, status } = await harness.post(await harness.inbox(), { body: "{}", rest: `${path}?${query}` });
    const event = id === null ? undefined : await harness.event(id);
    if (event?.path === decodeURIComponent(path) && event.query_string === query) {
      return pass("A path arrives decoded, and a query as it was sent.");
    }
    return warn(
      `${path}?${query} ${event ? `was stored as ${event.path}?${event.query_string}` : `got HTTP ${status}`}.`,
      "Keep escapes out of the URLs that you give to providers, above all to those that sign the URL.",
    );
  },
};

export const credentials: Check = {
  name: "credentials",
  needs: "ingest",
  async run(harness) {
    const sent = { authorization: "Bearer doctor", cookie: "doctor=1" };
    const { headers } = await harness.event(await harness.send(await harness.inbox(), { body: "{}", headers: sent }));
    const lost = Object.keys(sent).filter((name) => headers[name] === undefined);
    if (lost.length === 0) return pass("A sender's Authorization and Cookie headers reach ingest.");
    return warn(
      `Ingest did not see: ${lost.join(", ")}.`,
      "Sources that verify by such a header will refuse everything.",
    );
  },
};

export const challenge: Check = {
  name: "www_authenticate",
  needs: "ingest",
  async run(harness) {
    const source = await harness.source({ provider: "basic", verification_secret: `doctor:${randomUUID()}` });
    const { status, headers } = await harness.post(source, { body: "{}" });
    if (status === 401 && headers.get("www-authenticate")?.startsWith("Basic ")) {
      return pass("A sender without credentials gets the WWW-Authenticate challenge.");
    }
    const renamed = [...headers.keys()].find((name) => name.endsWith("-www-authenticate"));
    return warn(
      `A sender without credentials got HTTP ${status}, and ${renamed ? `${renamed} in place of` : "no"} WWW-Authenticate.`,
      "Senders that wait for a challenge cannot use Basic authentication. Have them send their credentials at once.",
    );
  },
};

export const sizeLimit: Check = {
  name: "size_limit",
  needs: "ingest",
  async run(harness) {
    const { status } = await harness.post(await harness.inbox(), {
      body: Buffer.alloc(MAX_BODY_BYTES + 1),
      headers: BINARY,
    });
    if (status !== 413) return fail(`One byte over 4 MiB got HTTP ${status}, and not 413.`, REWRITING);
    return allIntact(harness, "4 MiB is stored whole, as text and as binary. One byte more gets 413.", {
      "4 MiB of text": { body: Buffer.alloc(MAX_BODY_BYTES, '{"name":"a line of ordinary JSON"}\n') },
      "4 MiB of binary data": { body: Buffer.alloc(MAX_BODY_BYTES, EVERY_BYTE), headers: BINARY },
    });
  },
};

/**
 * API Gateway hands text types over as a string. Refusing what that damages is a limit; storing it would be a fault.
 */
function underTextType(name: string, what: string, webhook: Webhook): Check {
  return {
    name,
    needs: "ingest",
    async run(harness) {
      const { id, status } = await harness.post(await harness.inbox(), webhook);
      if (id === null) {
        return warn(`${what} is refused with HTTP ${status}.`, "Have such senders declare application/octet-stream.");
      }
      const isIntact = await harness.holds(id, webhook.body);
      return isIntact ? pass(`${what} is stored byte for byte.`) : fail(`${what} was stored changed.`, REWRITING);
    },
  };
}

async function allIntact(harness: Harness, success: string, webhooks: Record<string, Webhook>): Promise<Finding> {
  for (const [what, webhook] of Object.entries(webhooks)) {
    const fault = await faultOf(harness, webhook);
    if (fault) return fail(`${what} ${fault}.`, REWRITING);
  }
  return pass(success);
}

async function faultOf(harness: Harness, webhook: Webhook): Promise<string | undefined> {
  const { id, status } = await harness.post(await harness.inbox(), webhook);
  if (id === null) return `got HTTP ${status} and was not stored`;
  return (await harness.holds(id, webhook.body)) ? undefined : "was stored changed";
}
