import { expect, test } from "vitest";
import { slowedWait } from "../../frontend/src/api/slowed-wait.ts";

const HOUR = 3_600_000;

test.each([
  ["someone is at the page", 3000, 0, HOUR, 3000],
  ["they are watching it", 3000, 45_000, 45_000, 3000],
  ["they left five minutes ago", 3000, 300_000, 300_000, 24_000],
  ["it is on a wall, and changing", 3000, HOUR, 0, 60_000],
  ["it is forgotten", 3000, HOUR, HOUR, 120_000],
  ["it was slow to begin with", 300_000, HOUR, HOUR, 300_000],
])("the wait between reads when %s", (_, every, sinceInput, sinceChange, wait) => {
  expect(slowedWait(every, { sinceInput, sinceChange })).toBe(wait);
});
