/**
 * On AWS, PutEvents reports success for a bus that does not exist, and drops the event. So an event counts as delivered
 * only once a DescribeEventBus that began after its PutEvents has found the bus.
 *
 * An account may describe only about 50 times a second. A worker therefore leaves a pause between its checks of a bus,
 * and one check confirms all the events that were put before it began.
 */
import { BoundedMap } from "../../platform/bounded-map.ts";
import { SECOND } from "../../platform/clock.ts";
import { perInstance } from "../../platform/per-instance.ts";
import type { Runtime } from "../../platform/runtime.ts";

const PAUSE = { usual: SECOND / 5, afterThrottle: SECOND };

/** Throws what the SDK throws, also once the attempt's deadline has passed. */
type Describe = () => Promise<unknown>;

class BusCheck {
  readonly #runtime: Runtime;
  /** Checks are numbered from 1. */
  #lastBegun = 0;
  #lastPassed = 0;
  #hasFailed = false;
  #running: Promise<unknown> | undefined;
  #nextAt = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Without this, a login that may put and not describe would put the event again with every retry. */
  async beforePut(describe: Describe): Promise<void> {
    if (this.#lastPassed === 0 || this.#hasFailed) await this.#pass(this.#lastPassed + 1, describe);
  }

  afterPut(describe: Describe): Promise<void> {
    return this.#pass(this.#lastBegun + 1, describe);
  }

  /** Waits until the check of this number, or a later one, has passed. Only a failure of its own check is thrown. */
  async #pass(number: number, describe: Describe): Promise<void> {
    while (this.#lastPassed < number) {
      if (this.#running) {
        await this.#running;
      } else {
        const own = this.#check(describe).finally(() => (this.#running = undefined));
        this.#running = Promise.allSettled([own]);
        await own;
      }
    }
  }

  async #check(describe: Describe): Promise<void> {
    const { clock } = this.#runtime;
    // The limit guards against a clock that has been set back.
    const wait = Math.min(this.#nextAt - clock.now(), 2 * PAUSE.afterThrottle);
    if (wait > 0) await clock.sleep(wait);
    const number = ++this.#lastBegun;
    try {
      await describe();
      this.#lastPassed = number;
      this.#hasFailed = false;
      this.#nextAt = clock.now() + PAUSE.usual;
    } catch (error) {
      const isThrottled = (error as Error).name === "ThrottlingException";
      // Each waiting attempt now checks for itself. With pauses between them, they would outlast their deadlines.
      this.#nextAt = isThrottled ? clock.now() + PAUSE.afterThrottle * (1 + Math.random()) : 0;
      if (isThrottled) return;
      this.#hasFailed = true;
      throw error;
    }
  }
}

const checksOf = perInstance(() => new BoundedMap<string, BusCheck>(1000));

/** One for each destination, because one login may be allowed to describe a bus where another is not. */
export function busCheckOf(runtime: Runtime, destinationId: string): BusCheck {
  const checks = checksOf(runtime);
  const check = checks.get(destinationId) ?? new BusCheck(runtime);
  checks.set(destinationId, check);
  return check;
}
