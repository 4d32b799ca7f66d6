/**
 * Reads a date or a time as people type it into a filter. A date covers its whole day, and a time is in UTC unless it
 * has an offset. The app and the command import this file too.
 */
import { DAY, MINUTE, SECOND } from "../platform/clock.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const NAMED_MONTH = /^(?:[a-z]{3,9},? )??(?:(\d{1,2}) ([a-z]{3,9})|([a-z]{3,9}) (\d{1,2})),? (\d{4})\b,?/;

// In a query string, the + of an offset arrives as a space.
const MOMENT =
  /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[t ](\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?(?:z|utc|gmt))?(?:( ?[+-]| )(\d\d):?(\d\d)?)?)?$/;

/** As in `9:30 PM`, `at 9pm` and `09:30:15 p.m.`. */
const TWELVE_HOUR = /(?<=[ t])(?:at )?(0?[1-9]|1[0-2])(:\d\d(?::\d\d(?:[.,]\d+)?)?)? ?([ap])\.?m\b\.?/;

/** The first and last millisecond that a date or time covers, or words that say why it cannot be read. */
export function parseTimeSpan(input: string): { start: number; end: number } | string {
  const text = input
    .trim()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(NAMED_MONTH, yearFirst)
    .replace(TWELVE_HOUR, twentyFourHour)
    // Browsers write an offset's hour with one digit, as in GMT+5:30.
    .replace(/(?<=(?:gmt|utc)[+ -])\d\b/, "0$&");
  if (/^\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b/.test(text)) {
    return "could have the day or the month first; write the year first, as in 2027-01-31";
  }
  const [, year, month, day, hour, minute, second, fraction, sign, offsetHours, offsetMinutes] =
    MOMENT.exec(text) ?? [];
  const pad = (part = "0"): string => part.padStart(2, "0");
  const iso = `${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${pad(minute)}:${pad(second)}.${(fraction ?? "").padEnd(3, "0").slice(0, 3)}Z`;
  const time = Date.parse(iso);
  const offset = Number(offsetHours ?? 0) * 60 + Number(offsetMinutes ?? 0);
  // The round trip catches days that do not exist, such as 30 February.
  if (Number.isNaN(time) || new Date(time).toISOString() !== iso || offset > 14 * 60) {
    if (/\d/.test(text) && !/\d{4}/.test(text)) return "needs a year of four digits, as in 2027-01-31";
    return "is not a date or a time, such as 2027-01-31 or 2027-01-31T09:30:00Z";
  }
  const start = time - (sign?.trim() === "-" ? -offset : offset) * MINUTE;
  const length = fraction ? 1 : second ? SECOND : hour ? MINUTE : DAY;
  return { start, end: start + length - 1 };
}

function twentyFourHour(_whole: string, hour: string, rest: string | undefined, half: string): string {
  return `${(Number(hour) % 12) + (half === "p" ? 12 : 0)}${rest ?? ":00"}`;
}

function yearFirst(
  whole: string,
  ...[dayBefore, nameAfter, nameBefore, dayAfter, year]: (string | undefined)[]
): string {
  const month = MONTHS.indexOf((nameAfter ?? nameBefore ?? "").slice(0, 3)) + 1;
  return month > 0 ? `${year}-${month}-${dayBefore ?? dayAfter}` : whole;
}
