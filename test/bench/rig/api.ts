import { SECRET } from "../../support/samples.ts";

export const API_KEY = "hr_key_for_benchmarks_0123456789";

export async function callApi(base: string, path: string, body?: object) {
  const response = await fetch(`${base}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

export async function addDestination(base: string, url: string, fields = {}): Promise<string> {
  return (await callApi(base, "/destinations", { name: "Receiver", url, ...fields })).destination.id;
}

/** Connects a new, verified GitHub source, and gives its ingest path. */
export async function addSource(base: string, destination_id: string, fields: { source?; connection? } = {}) {
  const settings = { name: "GitHub", provider: "github", verification_secret: SECRET, ...fields.source };
  const { source } = await callApi(base, "/sources", settings);
  await callApi(base, "/connections", { source_id: source.id, destination_id, ...fields.connection });
  return `/ingest/${source.token}`;
}

/** One source to one destination. */
export async function wire(base: string, receiverUrl: string) {
  return addSource(base, await addDestination(base, receiverUrl));
}
