/** The bundled `deliver`, with as many HTTPS requests open as one worker allows, must fit its function's memory. */
import { randomBytes } from "node:crypto";
import { createServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { MAX_LIGHT_BYTES, openBytes } from "../../functions/core/deliveries/weight.ts";
import { Shares } from "../../functions/core/work/shares.ts";
import { listen } from "../../lib/local/listen.ts";
import { FUNCTIONS } from "../../lib/topology.ts";
import { certificateFor } from "../support/certificate.ts";
import { IS_FULL_SIZE, inParallel, retries } from "../support/samples.ts";
import { arnOf, KEYS } from "../targets/support/emulators.ts";
import { cdkSynth, deploy } from "./support/deploy.ts";

const { memoryMb } = FUNCTIONS.deliver;

/** Left for Lambda's own runtime client, which the stand-in lacks. */
const RESERVE_MB = 16;

/** The most is reached with one request to each destination. */
function mostOpenRequests(size: number) {
  const shares = new Shares(memoryMb);
  for (let count = 0; ; count++) {
    const recipient = { projectId: "prj", destinationId: `dst_${count}` };
    if (shares.room(recipient) === 0) return count;
    shares.take(recipient, size);
  }
}

const TARGETS = [
  ...[arnOf("sqs", "a"), arnOf("sns", "a"), arnOf("events", "event-bus/a")],
  ...[arnOf("lambda", "function:a"), arnOf("kinesis", "stream/a"), "arn:aws:s3:::archive"],
];

const ADDRESSES = {
  URLs: (url: string) => ({ url }),
  "all six kinds of target": (endpoint: string, index: number) => ({
    arn: TARGETS[index % TARGETS.length],
    aws: { ...KEYS, endpoint },
  }),
};

test.runIf(IS_FULL_SIZE).for(Object.keys(ADDRESSES))(
  "deliver fits its memory with the most requests of the largest body to %s, all answered at once",
  { timeout: 400_000 },
  async (kind, { annotate }) => {
    const certificate = certificateFor("localhost");
    const responses = [];
    let isAnswering = false;
    // Longer than what is kept of a reply, and not text, which costs most to record.
    const answer = (response) => response.end(randomBytes(110_000));
    const server = createServer(certificate, (request, response) => {
      request.resume().on("end", () => responses.push(response) && isAnswering && answer(response));
    });
    const { port, stop } = await listen(server);
    onTestFinished(stop);

    const synthesised = await cdkSynth({ allowCidrs: "127.0.0.0/8,::1" });
    for (const { Properties } of Object.values(synthesised.template.Resources)) {
      Object.assign(Properties?.Environment?.Variables ?? {}, { NODE_EXTRA_CA_CERTS: certificate.path });
    }
    // As on Lambda, the process runs one invocation at a time.
    let latest = Promise.resolve();
    const inTurn = (lambda) => (event) => (latest = latest.then(() => lambda(event)));
    const { api, output, lambdas } = await deploy(synthesised, (name, lambda) =>
      name === "deliver" ? inTurn(lambda) : lambda,
    );

    const source = await api.source();
    const most = mostOpenRequests(openBytes(MAX_LIGHT_BYTES, ADDRESSES[kind]("", 0)));
    await inParallel(most, async (index) => {
      const fields = { ...ADDRESSES[kind](`https://localhost:${port}`, index), timeout_seconds: 30 };
      await api.connect(source, await api.destination(undefined, fields), retries(1));
    });
    await api.send(source, randomBytes(MAX_LIGHT_BYTES), { headers: { "content-type": "application/octet-stream" } });
    // The invocation that waits its turn holds one batch back.
    await expect.poll(() => responses.length).toBeGreaterThanOrEqual(most - 10);
    isAnswering = true;
    responses.forEach(answer);
    await expect.poll(() => responses.length).toBe(most);
    await latest;
    await annotate(`${most} requests: ${Math.round(lambdas.deliver.peakMb)} MB`);

    expect(output.filter((line) => line.includes('"level":"ERROR"'))).toEqual([]);
    expect(lambdas.deliver.peakMb).toBeLessThan(memoryMb - RESERVE_MB);
  },
);
