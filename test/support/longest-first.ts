import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These take longest, and much of that is waiting. One that started last would keep the run going by itself. */
const LONGEST = /test\/(faults\/|cli\/(doctor|start|listen)|aws\/(custom-resource|bundles|memory|permissions))/;

/** Vitest knows how long each file takes only from an earlier run, which a fresh checkout lacks. */
export class LongestFirst extends BaseSequencer {
  async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}
