/** The `hookrail` command of a checkout, as a real process from its start to its end. */
import { strict as assert } from "node:assert";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { ensureAppBuilt } from "../../../frontend/build.ts";
import { DAY, isoTime } from "../../../functions/core/platform/clock.ts";
import { inParallel, SECRET } from "../../support/samples.ts";
import { API_KEY, wire } from "../rig/api.ts";
import { scratchFolder } from "../rig/folder.ts";
import { fillHistory } from "../rig/history.ts";
import { startTraffic } from "../rig/traffic.ts";
import { documentOf, order } from "./inputs.ts";
import { bareProcessMs, runNode } from "./process.ts";
import { deliveries, type Scenario, type Stage } from "./stage.ts";

const COMMAND = join(import.meta.dirname, "../../../bin/hookrail.mjs");

const lineCount = (output: string) => output.split("\n").length - 1;

export function hookrail(args: string[], options = {}) {
  return runNode([COMMAND, ...args], options);
}

/** Gives a function that times a command. Its floor starts with a process that makes one request. */
async function commandsOn({ time, deployment: { url } }: Stage) {
  const processMs = await bareProcessMs(`await fetch("${url}/up")`);
  const env = { HOOKRAIL_URL: url, HOOKRAIL_API_KEY: API_KEY };
  return async (name: string, args: string[], needs: object, isDone?: (output: string) => boolean) => {
    const words = name.split(",")[0].split(" ");
    const run = () => hookrail([...words, ...args], { env, isDone });
    return (await time(`hookrail ${name}`, { ...needs, processMs }, run)).output;
  };
}

export const events: Scenario = {
  via: "command",
  name: "events",
  sizes: [10, 200, 2000],
  unit: "events",
  needsNoWarmUp: true,
  async run(stage, size) {
    const { deployment, call, time } = stage;
    await fillHistory(deployment, size);
    // The first run after an install or a change is slower, because nothing has been compiled yet.
    await hookrail(["events", "list", "--help"]);
    await time("hookrail --help", { processMs: await bareProcessMs("") }, () => hookrail(["--help"]));

    const timeCommand = await commandsOn(stage);
    const all = { reads: 2 * size };
    const [newest] = (await call("GET /events")).events;
    await timeCommand("events list", [], { reads: 100 });
    await timeCommand("events get", [newest.id], { reads: 2 });
    assert.equal(lineCount(await timeCommand("events list, all", ["--json", "--limit", String(size)], all)), size);
    // GitHub's payloads are about 10 KB each.
    assert.equal(lineCount(await timeCommand("events export", [], { ...all, bytes: 10_000 * size })), size);
    const from = isoTime(deployment.clock.now() - DAY);
    await timeCommand("events tail", ["--json", "--from", from], all, (output) => lineCount(output) === size);
    await timeCommand("events retry, with none failed", ["--all"], all);
  },
};

export const sending: Scenario = {
  via: "command",
  name: "sending",
  sizes: [2, 20, 200],
  unit: "events",
  needsNoWarmUp: true,
  async run(stage, size) {
    const { call, ingest, receiver } = stage;
    const timeCommand = await commandsOn(stage);
    await call("POST /sources", { name: "Payments", provider: "stripe", verification_secret: SECRET });
    await timeCommand("send", ["payments", "--secret", SECRET], { reads: 1, writes: 1 });

    const { source, connection } = await stage.wire();
    await call("POST /listeners", { source_id: source.id, name: "laptop" });
    await inParallel(size, () => ingest(source, order(2000)));
    const hasAll = (output: string) => output.match(/"result"/g)?.length === size;
    const inOrder = { ...deliveries(size), inOrder: true };
    await timeCommand("listen", ["shop", receiver.url, "--name", "laptop", "--json"], inOrder, hasAll);
    await timeCommand("events replay", ["--all", "--connection", connection.id], deliveries(size));
  },
};

export const files: Scenario = {
  via: "command",
  name: "files",
  sizes: [8, 50, 500],
  unit: "records",
  needsNoWarmUp: true,
  async run(stage, size) {
    await using folder = await scratchFolder();
    const [file, empty] = [join(folder.path, "hookrail.yaml"), join(folder.path, "empty.yaml")];
    await writeFile(file, stringify(documentOf(size, stage.receiver.url)));
    await writeFile(empty, "sources: {}");
    const timeCommand = await commandsOn(stage);
    await timeCommand("plan", [file], { reads: size });
    await timeCommand("apply", [file], { reads: size, writes: size });
    await timeCommand("export", [], { reads: size });
    await timeCommand("apply, with --prune", [empty, "--prune"], { reads: size, writes: size });
    assert.deepEqual((await stage.call("GET /sources")).sources, []);
  },
};

export const dataFolder: Scenario = {
  via: "command",
  name: "data folder",
  sizes: [2, 50, 500],
  unit: "events",
  needsNoWarmUp: true,
  async run({ time }, size) {
    await using folder = await scratchFolder();
    await using traffic = await startTraffic();
    const env = { PORT: "0", HOOKRAIL_DATA_DIR: join(folder.path, "data"), HOOKRAIL_API_KEY: API_KEY };
    const importing = (...packages: string[]) =>
      bareProcessMs(packages.map((name) => `import "${import.meta.resolve(name)}";`).join(""));
    const withClient = { processMs: await importing("@aws-sdk/client-dynamodb") };
    const withServices = { processMs: await importing("@aws-sdk/client-dynamodb", "@aws-sdk/client-sqs", "dynalite") };

    let filling: Promise<boolean> | undefined;
    async function fill(output: string) {
      const { url } = JSON.parse(output.split("\n")[0]);
      await traffic.delivered(await traffic.flood(url + (await wire(url, traffic.receiverUrl)), { events: size }));
      for (const name of ["login-link", "api-key"])
        await time(`hookrail ${name}`, withClient, () => hookrail([name], { env }));
      return true;
    }
    await hookrail(["start", "--json"], { env, isDone: (output) => (filling ??= fill(output)) });
    await time("hookrail start", withServices, () => hookrail(["start", "--json"], { env, isDone: () => true }));
  },
};

export const doctor: Scenario = {
  via: "command",
  name: "doctor",
  // It makes its own sources and events, so its work does not grow with the project.
  sizes: [1],
  unit: "run",
  needsNoWarmUp: true,
  async run(stage) {
    await ensureAppBuilt();
    // About a hundred events, one at a time. Two of them are 4 MiB.
    await (await commandsOn(stage))("doctor", [], { ...deliveries(100), bytes: 8 * 2 ** 20, inOrder: true });
  },
};
