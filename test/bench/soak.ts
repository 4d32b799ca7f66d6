/** `npm run soak`. README.md, beside this file, has the method. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { scratchFolder } from "./rig/folder.ts";
import { mb } from "./rig/statistics.ts";
import { account, MEMORY, memoryTrend } from "./soak/accounting.ts";
import { runOrdeal } from "./soak/ordeal.ts";

function wholeNumber(text: string) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number, in digits only.");
  return Number(text);
}

const options = new Command("soak")
  .description("Send events through faults and crashes, and account for each one.")
  .option("--events <count>", "how many to have acknowledged", wholeNumber, 20_000)
  .option("--kills <count>", "how often to kill the gateway (default: once for each 1,000 events)", wholeNumber)
  .option("--seed <number>", "for the faults and the kills", wholeNumber, 1)
  .parse()
  .opts();
options.kills ??= Math.ceil(options.events / 1000);

const folder = await scratchFolder({ onDisk: false });
console.error(`Data, log and journal are in ${folder.path}, and are kept if the soak fails.`);
const { evidence, memory, peakBytes, metrics } = await runOrdeal(folder.path, options);
const { failures, causes } = account(evidence);
const trend = memoryTrend(memory);

const count = (list: object[], test: (each) => unknown) => list.filter(test).length;
const stored = count(evidence.items, ({ kind }) => kind === "event");
const succeeded = count(evidence.items, ({ kind, status }) => kind === "delivery" && status === "succeeded");

const checks: [name: string, result: string, isMet: boolean][] = [
  ...Object.entries(failures).map(([rule, ids]) => [
    rule,
    [ids.length, ...ids.slice(0, 3)].join(" "),
    ids.length === 0,
  ]),
  ["events in metrics", `${metrics.events_received} of ${stored}`, metrics.events_received === stored],
  ["deliveries in metrics", `${metrics.delivered} of ${succeeded}`, metrics.delivered === succeeded],
  ["peak memory of the last life", mb(peakBytes), peakBytes < MEMORY.peakBytes],
];
if (trend) {
  const result = `live ${trend.live.map(mb).join(" to ")}, resident ${trend.rss.map(mb).join(" to ")}`;
  checks.push([`memory over ${trend.events} events`, result, trend.isFlat]);
}

const totals = [
  `${count(evidence.sent, ({ acknowledged }) => acknowledged)} events acknowledged`,
  `${evidence.outages.length} kills`,
  `${count(evidence.journal, ({ type }) => type === "fault")} failed AWS calls`,
  ...["kill", "fault", "lapsed lease"].map(
    (cause) => `${count(causes, (each) => each === cause)} repeats after a ${cause}`,
  ),
  `${(performance.now() / 1000).toFixed(0)} s`,
];
console.log(`\n${totals.join(", ")}\n`);
for (const [name, result, isMet] of checks) console.log(`${isMet ? "ok    " : "FAILED"}  ${name}: ${result}`);
if (!trend) console.log(`\nMemory growth was not judged: that takes a last life of ${MEMORY.leastEvents} events.`);

if (checks.every(([, , isMet]) => isMet)) {
  await folder.remove();
} else {
  const requests = evidence.sent.map(({ id, acknowledged, arrivals }) =>
    JSON.stringify({ id, acknowledged, arrivals }),
  );
  await writeFile(join(folder.path, "requests.jsonl"), requests.join("\n"));
  process.exitCode = 1;
}
