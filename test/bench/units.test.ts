import * as fc from "fast-check";
import { expect, test } from "vitest";
import { indexUnits, readUnits, writeUnits } from "./cost/units.ts";

/** An item of exactly this size: its three names and two keys take seven bytes. */
const sized = (bytes: number) => ({ pk: { S: "p" }, sk: { S: "s" }, b: { B: new Uint8Array(bytes - 7) } });
const due = (dueAt: number, bytes = 100) => ({ ...sized(bytes), due: { S: "deliveries#1" }, dueAt: { N: `${dueAt}` } });

test("a write costs a unit for each kilobyte begun", () => {
  expect([10, 1024, 1025, 3000].map((bytes) => writeUnits(undefined, sized(bytes)))).toEqual([1, 1, 2, 3]);
});

test("text is sized in UTF-8 bytes, not in characters", () => {
  expect(writeUnits(undefined, { pk: { S: "é".repeat(600) } })).toBe(2);
});

test("deleting nothing still costs a unit", () => {
  expect(writeUnits(undefined, undefined)).toBe(1);
});

test("a write is billed by the larger of the item before and after", async () => {
  const size = fc.integer({ min: 7, max: 20_000 });
  const isLarger = (before, after) =>
    writeUnits(sized(before), sized(after)) === Math.ceil(Math.max(before, after) / 1024);
  await fc.assert(fc.property(size, size, isLarger), { seed: 1 });
});

test.each([
  ["staying out of the index", sized(100), sized(200), 0],
  ["entering it", undefined, due(1), 1],
  ["entering it with a large item, of which only keys are copied", undefined, due(1, 9000), 1],
  ["keeping its key", due(1), due(1, 2000), 0],
  ["changing its key", due(1), due(2), 2],
  ["leaving it", due(1), sized(100), 1],
  ["being deleted from it", due(1), undefined, 1],
  ["having only half a key", undefined, { ...sized(100), due: { S: "jobs#1" } }, 0],
])("an item's index is charged for %s", (_name, before, after, expected) => {
  expect(indexUnits(before, after)).toBe(expected);
});

test("a read costs a unit for each 4 KB begun, and half that if it may be stale", () => {
  expect([4096, 4097].map((bytes) => readUnits([sized(bytes)], true))).toEqual([1, 2]);
  expect([4096, 4097].map((bytes) => readUnits([sized(bytes)], false))).toEqual([0.5, 1]);
  expect([true, false].map((isConsistent) => readUnits([], isConsistent))).toEqual([1, 0.5]);
});
