import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

/** For what `fetch` will not send: repeated headers, hop-by-hop headers, a chunked body. */
export async function rawPost(url: string, headers: Record<string, string | string[]>, chunks: (string | Buffer)[]) {
  const outgoing = request(url, { method: "POST", headers, agent: false });
  for (const chunk of chunks) outgoing.write(chunk);
  const [response] = await once(outgoing.end(), "response");
  return { status: response.statusCode, body: JSON.parse(await text(response)) };
}
