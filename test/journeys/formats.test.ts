import * as fc from "fast-check";
import { expect, test } from "vitest";
import { chatMessage } from "../../functions/core/payload/chat.ts";
import { summarise } from "../../functions/core/payload/summary.ts";
import { startGateway } from "../support/gateway.ts";
import { githubPayloads } from "../support/samples.ts";

const MARKUP = "<!channel> @everyone <@123> <script>alert(1)</script> ``` [click](https://example.test) *a* & b";

test("a destination's format is detected from its URL, can be set, and is detected again when cleared", async () => {
  const gateway = await startGateway();
  const slack = "https://hooks.slack.com/services/T1/B1/x";
  for (const [url, format] of [
    [slack, "slack"],
    [" HTTPS://Hooks.Slack.com/services/T1/B1/x/ ", "slack"],
    ["https://discord.com/api/webhooks/1/x?thread_id=2", "discord"],
    ["https://discordapp.com/api/v10/webhooks/1/x", "discord"],
    ["https://discord.com/api/webhooks/1/x/slack", "slack"],
    ["https://discord.com/api/webhooks/1/x/github", "raw"],
    ["https://chat.example.test/rooms/1/2-key/messages", "campfire"],
    ["https://3.basecamp.com/1/integrations/key/buckets/2/chats/3/lines", "basecamp"],
    ["https://hooks.slack.com/triggers/T1/2/x", "raw"],
    ["https://hooks.slack.com.example.test/services/T1/B1/x", "raw"],
    [`https://example.test/?next=${slack}`, "raw"],
  ]) {
    expect((await gateway.destination(url)).format, url).toBe(format);
  }
  const { id, format } = await gateway.destination(slack, { format: "raw" });
  const after = async (change: object) => (await gateway.patch(`/destinations/${id}`, change)).destination.format;
  expect([format, await after({ name: "Renamed" }), await after({ format: null })]).toEqual(["raw", "raw", "slack"]);
});

test("each chat service gets a POST of its own kind, with a link, in which the event's text stays text", async () => {
  const gateway = await startGateway();
  async function deliver(format: string) {
    const { source, receiver } = await gateway.wire({ source: { name: "<b>Shop</b>" }, destination: { format } });
    const body = { title: MARKUP, client_secret: "hidden" };
    const id = await gateway.send(source, body, { method: "PUT", headers: { "x-sender": "1" } });
    const [{ method, headers, text }] = await receiver.received(1);
    await gateway.delivery(id, { status: "succeeded" });
    const [{ project_id }] = gateway.logs.filter((line) => line.project_id);
    expect([method, headers["x-sender"]]).toEqual(["POST", undefined]);
    expect(text).not.toContain("hidden");
    expect((await gateway.attempts(id))[0].transformed_body).toBe(text);
    return { type: headers["content-type"], text, link: `${gateway.url}/events/${id}?project=${project_id}` };
  }

  const slack = await deliver("slack");
  expect(slack.type).toBe("application/json");
  expect(slack.text).not.toMatch(/<[!@]|<script|@everyone/);
  expect(JSON.parse(slack.text)).toMatchObject({ text: expect.stringContaining(slack.link), mrkdwn: false });
  expect(JSON.parse(slack.text).blocks[0].text).toMatchObject({
    type: "plain_text",
    text: expect.stringContaining("title: &lt;!channel&gt;"),
  });

  const discord = await deliver("discord");
  const { content, allowed_mentions } = JSON.parse(discord.text);
  expect(allowed_mentions).toEqual({ parse: [] });
  expect(content).not.toMatch(/@everyone|<@1/);
  expect(content.split("```")).toEqual([
    "",
    expect.stringContaining("[click](https://example.test)"),
    `\n<${discord.link}>`,
  ]);

  const [campfire, basecamp] = [await deliver("campfire"), await deliver("basecamp")];
  expect([campfire.type, basecamp.type]).toEqual(["text/html; charset=utf-8", "application/x-www-form-urlencoded"]);
  for (const { text, link } of [campfire, { ...basecamp, text: new URLSearchParams(basecamp.text).get("content") }]) {
    expect(text).toContain("&lt;script&gt;alert(1)&lt;/script&gt;");
    expect(text.match(/<[^>]*>/g)).toEqual(["<strong>", "</strong>", "<br>", "<br>", `<a href="${link}">`, "</a>"]);
  }
});

test("a chat room learns neither the ingest URL nor a credential in JSON that a field holds as text", async () => {
  const gateway = await startGateway();
  const { source, receiver } = await gateway.wire({ destination: { format: "campfire" } });
  const Message = JSON.stringify({ user: "ada", password: "hidden" });
  await gateway.send(source, { hook: source.url, cut: `${"x".repeat(250)} ${source.token}`, Message });
  const [{ text }] = await receiver.received(1);
  expect(text).toMatch(/\/ingest\/\[redacted\].*x \[redacted\].*Message.user: ada/);
  expect(text).not.toContain("hidden");
});

test("nor does it learn the source's secret from a provider that puts it in the body", async () => {
  const gateway = await startGateway();
  const source = { provider: "microsoft_graph", verification_secret: "the-client-state" };
  const wired = await gateway.wire({ source, destination: { format: "slack" } });
  const clientState = source.verification_secret;
  await gateway.send(wired.source, { value: [{ changeType: "created", clientState, resource: `me/${clientState}` }] });
  const [{ text }] = await wired.receiver.received(1);
  expect(text).toContain("resource: me/[redacted]");
  expect(text).not.toContain(clientState);
});

test("a transform's output goes to a chat destination as it is", async () => {
  const gateway = await startGateway();
  const transformation = `const transform = () => ({ body: { text: "<!here> *deployed*" } })`;
  const { source, receiver } = await gateway.wire({ destination: { format: "slack" }, connection: { transformation } });
  await gateway.send(source, null, { method: "GET" });
  expect(await receiver.received(1)).toMatchObject([{ method: "POST", text: '{"text":"<!here> *deployed*"}' }]);
});

test("a summary leads with what happened, whatever kind of body it reads", () => {
  const linesOf = (body: string | Buffer, type = "") =>
    summarise("Source", { headers: { "content-type": type } }, Buffer.from(body)).lines;
  const { body } = githubPayloads().find(({ name }) => name === "pull_request");
  const { action, pull_request, sender } = JSON.parse(body);
  expect(linesOf(body)).toEqual(
    expect.arrayContaining([
      `action: ${action}`,
      `pull_request.title: ${pull_request.title}`,
      `sender.login: ${sender.login}`,
    ]),
  );
  expect(linesOf('{"id":1152921506151679042}')).toEqual(["id: 1152921506151679042"]);
  expect(linesOf("token=x&text=a+b", "application/x-www-form-urlencoded")).toEqual(["text: a b"]);
  expect(linesOf("one\r\n\r\ntwo")).toEqual(["one", "two"]);
  expect(linesOf(Buffer.from([255, 0, 1]))).toEqual(["3 bytes of data"]);
});

test("no event makes a message too long for its service, or breaks out of it", async () => {
  const piece = fc.oneof(fc.constantFrom("`", "&", "<", "@", "😀", "\n", "\ud83d"), fc.string({ unit: "binary" }));
  const text = fc.tuple(piece, fc.nat(3000)).map(([each, count]) => each.repeat(count));
  await fc.assert(
    fc.property(text, fc.array(fc.tuple(text, text), { maxLength: 15 }), (type, fields) => {
      const summary = summarise(
        "Source",
        { type, headers: {} },
        Buffer.from(JSON.stringify(Object.fromEntries(fields))),
      );
      const sent = (format) => JSON.parse(chatMessage(format, summary, "https://example.test/events/1").body);
      const { content } = sent("discord");
      expect(content.length).toBeLessThanOrEqual(2000);
      expect([content.split("``").length, content.isWellFormed()]).toEqual([3, true]);
      expect(sent("slack").blocks[0].text.text).toMatch(/^[^<>]{1,3000}$/);
    }),
    { seed: 1, numRuns: 100 },
  );
});
