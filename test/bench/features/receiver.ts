/** Everything that the gateway calls out to, on one loopback port. It answers at once, and checks nothing. */
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { LOOPBACK, listen } from "../../../lib/local/listen.ts";

/** Each AWS client reads its own receipt from this, and ignores the others. */
function receipts(body: Buffer, isSqs: boolean) {
  const text = isSqs ? (JSON.parse(body).MessageBody ?? "") : "";
  const MD5OfMessageBody = createHash("md5").update(text).digest("hex");
  return { MessageId: "1", MD5OfMessageBody, SequenceNumber: "1", Entries: [{ EventId: "1" }], statusCode: 200 };
}

const xml = (action: string, result: string) =>
  `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`;

export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const answer = (type: string, text: string | Buffer) =>
      response.writeHead(receiver.status, { "content-type": type, etag: '"1"' }).end(text);
    const json = (value: object) => answer("application/json", JSON.stringify(value));
    const isForm = request.headers["content-type"]?.includes("urlencoded");
    const action = isForm && new URLSearchParams(String(body)).get("Action");

    if (request.url === "/token") return json({ access_token: "a-token", token_type: "bearer", expires_in: 3600 });
    if (request.url.startsWith("/objects/")) return answer("application/json", receiver.object);
    if (action === "DescribeStacks") {
      return answer(
        "text/xml",
        xml(action, "<Stacks><member><StackStatus>UPDATE_IN_PROGRESS</StackStatus></member></Stacks>"),
      );
    }
    receiver.count++;
    if (request.url === "/bot") return answer("text/plain", "Noted.");
    if (action) return answer("text/xml", xml(action, "<MessageId>1</MessageId>"));
    if (request.method === "PUT" || !request.headers["amz-sdk-request"]) return answer("application/json", "");
    json(receipts(body, /^AmazonSQS/.test(request.headers["x-amz-target"])));
  });
  const { port, stop } = await listen(server);
  const receiver = {
    url: `http://${LOOPBACK}:${port}`,
    /** The deliveries so far. */
    count: 0,
    /** Assign it to make deliveries fail. */
    status: 200,
    /** What a refetch gets. */
    object: "{}",
    [Symbol.asyncDispose]: stop,
  };
  return receiver;
}
