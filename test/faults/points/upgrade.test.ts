/** Release 0.1.0 was killed, and so was the first start of this one. The second start then meets a mishap too. */
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { killedFolder } from "../../format/sample.ts";
import { startReceiver } from "../../support/receiver.ts";
import { seeded } from "../../support/samples.ts";
import { type Stage, startDeployment } from "../stepped/deployment.ts";
import type { Journey } from "../stepped/journey.ts";
import { survivesEveryPoint } from "../stepped/points.ts";

const KILLED_MOVE = fileURLToPath(new URL("../../local/killed-move.ts", import.meta.url));

/** The calls with which moving that folder's bodies changes the disk. */
const MOVE_STEPS = 12;

test.for(["crash", "stall"] as const)(
  "an upgrade that is killed, and then has a %s, still sends each waiting retry with its bytes and its webhook-id",
  { timeout: 1_800_000 },
  async (mishap) => {
    let [folder, stage]: [ReturnType<typeof killedFolder>?, Stage?] = [];

    async function afterKilledUpgrade(point: string) {
      await stage?.stop();
      folder = killedFolder();
      const step = 1 + Math.floor(seeded(`move ${point}`)() * MOVE_STEPS);
      expect(spawnSync(process.execPath, [KILLED_MOVE, folder.dataDir, String(step)]).signal).toBe("SIGKILL");
      folder.clock.freeze();
      stage = await startDeployment({ dataDir: folder.dataDir, clock: folder.clock });
      return stage;
    }

    const journey: Journey = async (api, deployment) => {
      const { connection, bodies, webhookIds } = folder.expected;
      const receiver = await startReceiver();
      await api.patch(`/connections/${connection.id}`, { destination_id: (await api.destination(receiver.url)).id });
      return {
        receivers: [receiver],
        steps: [() => deployment.runTasks("recover")],
        reaches: ["deliver GetObject #2"],
        async check() {
          const sent = Object.fromEntries(receiver.requests.map(({ headers, text }) => [headers["webhook-id"], text]));
          expect(sent).toEqual(Object.fromEntries(webhookIds.map((id, index) => [id, bodies[index]])));
          expect(await api.all("/events")).toMatchObject([{ status: "delivered" }, { status: "delivered" }]);
        },
      };
    };
    await survivesEveryPoint(journey, mishap, afterKilledUpgrade);
  },
);
