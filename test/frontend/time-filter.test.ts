import { afterEach, expect, test, vi } from "vitest";
import { timeForAddress, timeForField } from "../../frontend/src/text/time-filter.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["2027-01-31", "start", "2027-01-31T05:00Z", "2027-01-31"],
  ["2027-01-31", "end", "2027-02-01T04:59Z", "2027-01-31"],
  [" 31 Jan 2027 ", "start", "2027-01-31T05:00Z", "2027-01-31"],
  ["2027-03-14", "end", "2027-03-15T03:59Z", "2027-03-14"],
  ["2027/7/1 9:30", "end", "2027-07-01T13:30Z", "2027-07-01 09:30"],
  ["2027-01-31 09:30:15", "end", "2027-01-31T14:30:15.999Z", "2027-01-31 09:30:15"],
  ["2027-01-31T09:30:00Z", "start", "2027-01-31T09:30Z", "2027-01-31 04:30"],
  ["2027-01-31 09:30 +0100", "start", "2027-01-31T08:30Z", "2027-01-31 03:30"],
  ["Jan 31, 2027, 09:30:15 GMT-5", "start", "2027-01-31T14:30:15.000Z", "2027-01-31 09:30:15"],
  ["31 Jan 2027, 09:30:00 GMT+5:30", "start", "2027-01-31T04:00Z", "2027-01-30 23:00"],
  ["Jan 31, 2027 at 9:30\u202fPM", "start", "2027-02-01T02:30Z", "2027-01-31 21:30"],
  ["2027-01-31 12:05:15 a.m.", "start", "2027-01-31T05:05:15.000Z", "2027-01-31 00:05:15"],
  ["2027-01-31 12pm UTC", "start", "2027-01-31T12:00Z", "2027-01-31 07:00"],
])("in New York, %s as the %s is kept as %s and shown as %s", (typed, end, inAddress, shown) => {
  vi.stubEnv("TZ", "America/New_York");
  expect(timeForAddress(typed, end)).toBe(inAddress);
  expect(timeForField(inAddress, end)).toBe(shown);
});

test("what cannot be read is shown as it was typed", () => {
  expect(timeForAddress("2027-01-31 13:10 pm", "start")).toBeUndefined();
  expect([timeForAddress("01/02/2027", "start"), timeForField("01/02/2027", "start")]).toEqual([
    undefined,
    "01/02/2027",
  ]);
});
