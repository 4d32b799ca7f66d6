/**
 * How many partitions a project's log has. Sixteen take about 4,500 events a second, and more make every list and
 * recount dearer. The number can only rise, and a rise starts once every instance must have heard of it.
 */
import { randomInt } from "node:crypto";
import { isoTime, MINUTE } from "../platform/clock.ts";
import type { Item } from "../platform/item.ts";
import { perInstance } from "../platform/per-instance.ts";
import { invalid } from "../platform/refusal.ts";
import type { Scope } from "../platform/scope.ts";
import { GROUP_SIZE } from "./keys.ts";

export interface Layout {
  partitions: number;
  since: number;
  /** How many there were until then. */
  before: number;
}

const FIRST: Layout = { partitions: GROUP_SIZE, since: 0, before: GROUP_SIZE };

const REMEMBERED_FOR = MINUTE;
export const NOTICE = 2 * REMEMBERED_FOR;

const remembered = perInstance(() => new Map<string, { layout: Layout; readAt: number }>());

export class LogLayout {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Goes by what this instance last read, if anything. The first group is always there. */
  newEventId(): string {
    const { runtime, id } = this.#scope;
    const groups = partitionsAt(remembered(runtime).get(id)?.layout ?? FIRST, this.#scope.now()) / GROUP_SIZE;
    return `${runtime.ids.log("evt")}${randomInt(groups) || ""}`;
  }

  /** The partitions that can hold events which arrived by `time`. */
  async partitions(time = Number.POSITIVE_INFINITY): Promise<number[]> {
    const known = remembered(this.#scope.runtime).get(this.#scope.id);
    const isRecent = known && Math.abs(this.#scope.now() - known.readAt) < REMEMBERED_FOR;
    return Array.from({ length: partitionsAt(isRecent ? known.layout : await this.read(), time) }, (_, index) => index);
  }

  async read(): Promise<Layout> {
    const readAt = this.#scope.now();
    const layout = (await this.#scope.table.get<Layout & Item>(this.#scope.key("layout"))) ?? FIRST;
    remembered(this.#scope.runtime).set(this.#scope.id, { layout, readAt });
    return layout;
  }

  async widen(partitions: number): Promise<Layout> {
    const key = this.#scope.key("layout");
    const now = this.#scope.now();
    await this.#scope.table.mutate<Layout & Item>(key, (stored) => {
      const { partitions: before, since } = stored ?? FIRST;
      if (partitions === before) return undefined;
      if (partitions < before) throw invalid("partitions", `cannot go below ${before}, because those hold events`);
      if (now < since) throw invalid("partitions", `cannot change again before ${isoTime(since)}`);
      return { ...key, kind: "layout", partitions, since: now + NOTICE, before };
    });
    return this.read();
  }
}

function partitionsAt({ partitions, since, before }: Layout, time: number): number {
  return time >= since ? partitions : before;
}
