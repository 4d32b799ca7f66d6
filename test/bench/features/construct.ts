/** The CDK construct: its synthesis as a real process, and what its custom resource does during a deployment. */
import { strict as assert } from "node:assert";
import { join } from "node:path";
import { ensureAppBuilt } from "../../../frontend/build.ts";
import { configure } from "../../../functions/api/stack/configure.ts";
import { Project } from "../../../functions/core/project.ts";
import { Organisation } from "../../../functions/core/team/organisation-store.ts";
import { bundleFunctions } from "../../../lib/aws/bundle.ts";
import { scratchFolder } from "../rig/folder.ts";
import { documentOf } from "./inputs.ts";
import { runNode } from "./process.ts";
import type { Scenario } from "./stage.ts";

const SYNTH = join(import.meta.dirname, "../programs/synth.ts");

let built: Promise<unknown> | undefined;

export const synthesis: Scenario = {
  via: "construct",
  name: "synthesis",
  sizes: [8, 50, 500],
  unit: "records",
  needsNoWarmUp: true,
  async run({ time }, size) {
    built ??= Promise.all([bundleFunctions(), ensureAppBuilt()]);
    await built;
    await using folder = await scratchFolder();
    const synth = (kind: string, count: string) => runNode([SYNTH, kind, count, join(folder.path, kind)]);
    const bare = async ({ output }) => ({ processMs: (await synth("bare", output)).childCpuMs });
    await time("Synthesis with addSource, addDestination and connect", bare, () => synth("hookrail", String(size)));
  },
};

export const customResource: Scenario = {
  via: "construct",
  name: "custom resource",
  sizes: [8, 50, 500],
  unit: "records",
  async run({ time, call, receiver, deployment: { runtime } }, size) {
    // It asks CloudFormation for the stack's status with a client of its own, which these point at the receiver.
    using _environment = withEnvironment({
      AWS_ENDPOINT_URL_CLOUDFORMATION: receiver.url,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "benchmark",
      AWS_SECRET_ACCESS_KEY: "benchmark",
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "false",
      AWS_EC2_METADATA_DISABLED: "true",
    });
    const organisation = await Organisation.first(runtime);
    const document = documentOf(size, receiver.url);
    const properties = () => ({ Declaration: JSON.stringify({ document, secrets: [] }) });
    const request = {
      StackId: "arn:aws:cloudformation:us-east-1:000000000000:stack/Hookrail/1",
      LogicalResourceId: "Records",
      OldResourceProperties: properties(),
    };
    const send = (RequestType: string) => () =>
      configure(
        { ...request, RequestType, ResourceProperties: properties() },
        new Project(runtime, organisation.firstProjectId),
        organisation,
      );

    await time("The custom resource's Create", { reads: size, writes: size }, send("Create"));
    Object.values(document.sources)[0].name = "Renamed";
    await time("The custom resource's Update, of one record", { reads: size, writes: 1 }, send("Update"));
    await time("The custom resource's Delete", { reads: size, writes: size }, send("Delete"));
    assert.ok((await call("GET /sources")).sources[0].retiring);
  },
};

function withEnvironment(variables: Record<string, string>) {
  const { env } = process;
  process.env = variables;
  return {
    [Symbol.dispose]() {
      process.env = env;
    },
  };
}
