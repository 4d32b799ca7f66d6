/**
 * A CDK app. With `hookrail` it has the construct and declares `count` records, and prints how many resources that
 * made. With `bare` it has `count` queues and nothing of ours.
 */
import { App, Stack } from "aws-cdk-lib";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Queue } from "aws-cdk-lib/aws-sqs";

const [kind, count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new Stack(app, "Benchmark");

if (kind === "bare") {
  for (let index = 0; index < Number(count); index++) new Queue(stack, `Queue${index}`);
} else {
  const [{ Hookrail }, { documentOf }] = [await import("../../../lib/index.ts"), await import("../features/inputs.ts")];
  const hookrail = new Hookrail(stack, "Hookrail");
  const { sources, destinations, connections } = documentOf(Number(count), "https://example.com");
  const verification_secret = Secret.fromSecretNameV2(stack, "Secret", "github/webhook");
  for (const [key, props] of Object.entries(sources))
    sources[key] = hookrail.addSource(key, { ...props, verification_secret });
  for (const [key, props] of Object.entries(destinations)) destinations[key] = hookrail.addDestination(key, props);
  for (const [key, { source, destination, ...props }] of Object.entries(connections)) {
    hookrail.connect(sources[source], destinations[destination], { ...props, key });
  }
}
console.log(Object.keys(app.synth().getStackByName("Benchmark").template.Resources).length);
