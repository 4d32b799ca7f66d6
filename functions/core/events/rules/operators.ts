/**
 * What each operator asks of one value. The operand decides how to compare. A number is compared as an exact decimal,
 * also with text such as "100.00". Text is compared character by character in Unicode NFC, so "10" is not above "9".
 */
import type { JsonValue } from "../../message/json.ts";
import { nfc } from "../../message/nfc.ts";
import { compare, compareDecimals, decimalKey, readDecimal } from "./decimal.ts";
import { isNumber, type Operand, type Operator } from "./language.ts";
import { compilePattern } from "./pattern.ts";

/** A body's field, a header or a query parameter. */
export type Value = Pick<JsonValue, "kind" | "text"> & Partial<Pick<JsonValue, "items" | "bytes">>;

export interface Test {
  holds(value: Value): boolean;
  /** How many times it may read the value, if more than once. */
  passes?: number;
}

/** `operand` has passed the API's checks. */
export async function compileTest(operator: Operator, operand: Operand | Operand[]): Promise<Test> {
  if (operator !== "$regex") return { holds: TESTS[operator](operand as never) };
  const pattern = await compilePattern(String(operand));
  return { holds: onText(pattern.test), passes: pattern.size };
}

type Holds = Test["holds"];

const TESTS: Record<Exclude<Operator, "$regex">, (operand: never) => Holds> = {
  $eq: (operand: Operand) => among([operand]),
  $neq: (operand: Operand) => not(among([operand])),
  $in: among,
  $nin: (operands: Operand[]) => not(among(operands)),
  $gt: ordered((order) => order > 0),
  $gte: ordered((order) => order >= 0),
  $lt: ordered((order) => order < 0),
  $lte: ordered((order) => order <= 0),
  $startsWith: (operand: Operand) => withText(operand, (text, start) => text.startsWith(start)),
  $endsWith: (operand: Operand) => withText(operand, (text, end) => text.endsWith(end)),
  $contains(operand: Operand) {
    const [isItem, isPart] = [among([operand]), withText(operand, (text, part) => text.includes(part))];
    return (value) =>
      value.kind === "array" ? Boolean(value.items?.().some(isItem)) : operand !== null && isPart(value);
  },
  // A test only ever sees a value that is there.
  $exist: (wanted: boolean) => () => wanted,
};

/** Forms, XML and headers hold only text, so `true` also equals "true", and 7 equals "7.0". Only null equals null. */
function among(operands: Operand[]): Holds {
  const numberKey = (text: string): string | undefined => {
    const decimal = readDecimal(text);
    return decimal && decimalKey(decimal);
  };
  const numbers = new Set(operands.filter(isNumber).map((each) => numberKey(String(each))));
  const texts = new Set(operands.flatMap((each) => (isNumber(each) || each === null ? [] : nfc(String(each)))));
  const takesNull = operands.includes(null);
  return (value) =>
    (takesNull && value.kind === "null") ||
    (texts.size > 0 && texts.has(nfc(value.text))) ||
    (numbers.size > 0 && isScalar(value) && numbers.has(numberKey(value.text)));
}

function ordered(accepts: (order: number) => boolean): (operand: Operand) => Holds {
  return (operand) => {
    const bound = isNumber(operand) && readDecimal(String(operand));
    if (!bound) return withText(operand, (text, other) => accepts(compare(text, other)));
    return (value) => {
      const number = isScalar(value) && readDecimal(value.text);
      return number ? accepts(compareDecimals(number, bound)) : false;
    };
  };
}

function withText(operand: Operand, holds: (text: string, operand: string) => boolean): Holds {
  const normal = nfc(String(operand));
  return onText((text) => holds(text, normal));
}

function onText(holds: (text: string) => boolean): Holds {
  return (value) => isScalar(value) && holds(nfc(value.text));
}

/** Null is left out, or a missing date would sort after every real one, as the text "null". */
function isScalar({ kind }: Value): boolean {
  return kind === "string" || kind === "number" || kind === "boolean";
}

function not(holds: Holds): Holds {
  return (value) => !holds(value);
}
