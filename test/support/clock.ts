import { setTimeout } from "node:timers/promises";

/** Runs at the real pace, and jumps forward when told to. */
export class TestClock {
  #offset: number;

  constructor(start = Date.now()) {
    this.#offset = start - Date.now();
  }

  now() {
    return Date.now() + this.#offset;
  }

  sleep(ms: number) {
    return setTimeout(ms);
  }

  /** A jump ends every open lease, so make it while no attempt is under way. */
  advance(ms: number) {
    this.#offset += ms;
  }

  advanceTo(time: number | string) {
    this.advance(Math.max(0, new Date(time).getTime() - this.now()));
  }
}
