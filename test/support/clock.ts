import { setTimeout } from "node:timers/promises";

/** Runs at the real pace, and jumps forward when told to. */
export class TestClock {
  #offset: number;
  #frozenAt: number | undefined;

  constructor(start = Date.now()) {
    this.#offset = start - Date.now();
  }

  now() {
    return (this.#frozenAt ?? Date.now()) + this.#offset;
  }

  /** From here on only a jump moves it, so no lease or budget runs out by itself, and the sweeper waits for a jump. */
  freeze() {
    this.#frozenAt ??= Date.now();
  }

  /** Runs on from where it stands. */
  thaw() {
    this.#offset = this.now() - Date.now();
    this.#frozenAt = undefined;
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
