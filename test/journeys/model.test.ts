/** Random sequences of what people do, run against the gateway and against a model small enough to be plainly right. */
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { startReceiver } from "../support/receiver.ts";
import { IS_FULL_SIZE, range, retries, seeded } from "../support/samples.ts";

const MAX_ATTEMPTS = 2;

class Model {
  status = "active";
  isUp = true;
  /** By event id, in the order of the line. */
  deliveries = new Map();
  isOrdered: boolean;

  constructor(isOrdered: boolean) {
    this.isOrdered = isOrdered;
  }

  open(id: string) {
    const { attempts = 0, failed } = this.deliveries.get(id) ?? {};
    this.deliveries.delete(id);
    this.deliveries.set(id, { status: "pending", attempts, failed, tries: 0, isDue: true });
  }

  unfinished() {
    return [...this.deliveries.values()].filter(({ status }) => status === "pending");
  }

  setStatus(status: string) {
    this.status = status;
    if (status === "disabled") for (const delivery of this.unfinished()) delivery.status = "cancelled";
  }

  retry(id: string) {
    const delivery = this.deliveries.get(id);
    if (this.status !== "active") return "connection_not_active";
    if (delivery?.status === "dead") this.open(id);
    else if (delivery?.status === "pending" && delivery.failed) Object.assign(delivery, { tries: 0, isDue: true });
    else return "not_retryable";
  }

  replay(ids: string[]) {
    if (this.status !== "active") return "connection_not_active";
    const replayed = ids.filter((id) => this.deliveries.get(id)?.status !== "pending");
    for (const id of replayed) this.open(id);
    return replayed.length;
  }

  /** Makes every attempt that can be made now. */
  run() {
    for (const delivery of this.status === "active" ? this.unfinished() : []) {
      if (delivery.isDue) {
        delivery.attempts++;
        Object.assign(delivery, { failed: !this.isUp, isDue: false, tries: delivery.tries + 1 });
        delivery.status = this.isUp ? "succeeded" : delivery.tries === MAX_ATTEMPTS ? "dead" : "pending";
      }
      if (this.isOrdered && delivery.status === "pending") return;
    }
  }

  shown(id: string) {
    const { status, attempts, isDue } = this.deliveries.get(id) ?? {};
    return status && { status: status === "pending" && isDue && this.status === "paused" ? "held" : status, attempts };
  }
}

test.each(IS_FULL_SIZE ? [1, 2, 3, 4] : [2])(
  "pause, resume, disable, retry and replay leave every delivery as the model says (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const gateway = await startGateway();
    const source = await gateway.source();
    const ids = [];
    const sides = [];
    for (const isOrdered of [false, true]) {
      const model = new Model(isOrdered);
      const receiver = await startReceiver(() => (model.isUp ? 200 : 500));
      const destination = await gateway.destination(receiver.url, { rate_limit: seed % 2 ? null : 100 });
      const settings = { ...retries(MAX_ATTEMPTS, 100), ordering: isOrdered ? {} : null };
      sides.push({ model, receiver, connection: await gateway.connect(source, destination, settings) });
    }

    const steps = {
      async send() {
        ids.push(await gateway.send(source));
        for (const { model } of sides) if (model.status !== "disabled") model.open(ids.at(-1));
      },
      async change({ model, connection }) {
        model.setStatus(pick(["active", "active", "active", "paused", "paused", "disabled"]));
        await gateway.setStatus(connection, model.status);
      },
      flip({ model }) {
        model.isUp = !model.isUp;
      },
      wait() {
        gateway.clock.advance(125_000);
        for (const { model } of sides) for (const delivery of model.unfinished()) delivery.isDue = true;
      },
      async retry({ model, connection }) {
        const id = pick(ids.slice(-4));
        const reply = await gateway.call("POST", `/events/${id}/retries`, { connection_id: connection.id });
        expect(reply.body.error?.code).toBe(model.retry(id));
      },
      async replay({ model, connection }) {
        const reply = await gateway.call("POST", "/events/bulk_replay", { connection_id: connection.id });
        expect(reply.body.error?.code ?? reply.body.enqueued).toBe(model.replay(ids));
      },
    };

    const actual = () =>
      Promise.all(
        ids.map(async (id) => {
          const { deliveries } = await gateway.event(id);
          return sides.map(({ connection }) => {
            const delivery = deliveries.find(({ connection_id }) => connection_id === connection.id);
            return delivery && { status: delivery.status, attempts: delivery.attempts };
          });
        }),
      );

    const history = [];
    for (const n of range(70)) {
      const name =
        n === 0
          ? "send"
          : pick(["send", "send", "change", "change", "change", "flip", "flip", "wait", "retry", "retry", "replay"]);
      history.push(name);
      await steps[name](pick(sides));
      for (const { model } of sides) model.run();
      const expected = ids.map((id) => sides.map(({ model }) => model.shown(id)));
      await expect.poll(actual, { message: history.join(" ") }).toEqual(expected);
    }

    for (const { connection } of sides) await gateway.setStatus(connection, "disabled");
    gateway.clock.advance(125_000);
    await gateway.settled();
    for (const { model, receiver } of sides) {
      expect(receiver.requests).toHaveLength(
        [...model.deliveries.values()].reduce((sum, { attempts }) => sum + attempts, 0),
      );
    }
  },
);
