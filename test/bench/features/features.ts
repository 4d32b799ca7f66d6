/** Times every feature at three sizes, against what its work needs. */
import { ROUTES } from "../../../functions/api/routes.ts";
import { configuration, publishing } from "./api/configuration.ts";
import { batches, bodies, delivery, listeners } from "./api/delivery.ts";
import { history } from "./api/history.ts";
import { outage, quarantine } from "./api/incidents.ts";
import { team } from "./api/team.ts";
import { dataFolder, doctor, events, files, hookrail, sending } from "./command.ts";
import { customResource, synthesis } from "./construct.ts";
import { startFloor } from "./floor.ts";
import type { Timing } from "./ranking.ts";
import { startStage } from "./stage.ts";
import { tenants } from "./tenant.ts";

const SCENARIOS = [
  ...[configuration, publishing, history, outage, quarantine, delivery, bodies, batches, listeners, team, tenants],
  ...[events, sending, files, dataFolder, doctor],
  ...[synthesis, customResource],
];

/** `pattern` picks scenarios by interface and name, such as "command events". `sizeCount` leaves out the larger sizes. */
export async function measureFeatures({ pattern = "", sizeCount = 3 }) {
  const titleOf = ({ via, name }) => `${via} ${name}`;
  const chosen = SCENARIOS.filter((scenario) => new RegExp(pattern, "i").test(titleOf(scenario)));
  if (chosen.length === 0) throw new Error(`"${pattern}" matches none of: ${SCENARIOS.map(titleOf).join(", ")}`);

  await using floor = await startFloor();
  const timings: Timing[] = [];
  for (const scenario of chosen) {
    const { via, unit, sizes, needsNoWarmUp } = scenario;
    console.error(`${(performance.now() / 1000).toFixed(0).padStart(4)} s    ${titleOf(scenario)}`);
    async function run(size: number, kept: Timing[]) {
      await using stage = await startStage(floor, (timing) => kept.push({ via, size, unit, ...timing }));
      await scenario.run(stage, size);
    }
    if (!needsNoWarmUp) await run(sizes[0], []);
    for (const size of sizes.slice(0, sizeCount)) await run(size, timings);
  }
  return { feature_timings: timings, untimed_features: pattern ? [] : await untimed(timings) };
}

/** The API's operations and the command's subcommands that no scenario times, so that a new one is not forgotten. */
async function untimed(timings: Timing[]) {
  const timed = new Set(timings.map(({ feature }) => feature.split(",")[0]));
  const operations = ROUTES.map(({ methods, path }) => `${methods[0]} ${path}`);
  return [...operations, ...(await subcommandsOf([]))].filter((name) => !timed.has(name));
}

async function subcommandsOf(words: string[]): Promise<string[]> {
  const listed = (await hookrail([...words, "--help"])).output.split("Commands:")[1]?.split("\n\n")[0];
  if (!listed) return [["hookrail", ...words].join(" ")];
  const names = listed.match(/(?<=^ {2})[a-z-]+/gm).filter((name) => name !== "help");
  return (await Promise.all(names.map((name) => subcommandsOf([...words, name])))).flat();
}
