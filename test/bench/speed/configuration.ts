/** How long a large document takes to apply to an empty project, to apply again, and to prune. */
import { documentOf } from "../features/inputs.ts";
import { API_HEADERS } from "../rig/api.ts";
import { startDeployment } from "../rig/deployment.ts";

export async function measureConfiguration({ resources }) {
  await using deployment = await startDeployment();
  await deployment.open();
  const document = documentOf(resources, "http://127.0.0.1:9");

  /** Repeats the call until it is complete, as `hookrail apply` does. */
  async function seconds(configuration: object, expected: number) {
    const start = performance.now();
    let changes = 0;
    for (let isComplete = false; !isComplete; ) {
      const body = JSON.stringify({ configuration, prune: true });
      const response = await fetch(`${deployment.url}/api/v1/configuration`, {
        method: "PUT",
        headers: API_HEADERS,
        body,
      });
      if (!response.ok) throw new Error(`The apply answered ${response.status}: ${await response.text()}`);
      const reply = await response.json();
      changes += reply.changes.length;
      isComplete = reply.complete;
    }
    if (changes !== expected) throw new Error(`The apply made ${changes} changes, not ${expected}`);
    return (performance.now() - start) / 1000;
  }
  const [apply_s, again_s] = [await seconds(document, resources), await seconds(document, 0)];
  return { configuration: { resources, apply_s, again_s, prune_s: await seconds({}, resources) } };
}
