/** Checks the value that a rule gives a header, a query parameter or a body field. */
import { z } from "zod";
import { compare, compareDecimals, MAX_EXPONENT, readDecimal } from "../../core/events/rules/decimal.ts";
import {
  type Criteria,
  isNumber,
  isOperator,
  OPERATORS,
  type Operand,
  type Operator,
  type Operators,
  type Part,
} from "../../core/events/rules/language.ts";
import { compilePattern } from "../../core/events/rules/pattern.ts";
import { nfc } from "../../core/message/nfc.ts";

export const MAX_CHARACTERS = 2048;
export const MAX_PATTERN_SIZE = 1000;

const BOUNDS: Operator[] = ["$gt", "$gte", "$lt", "$lte"];
const EQUALITIES: Operator[] = ["$eq", "$neq", "$in", "$nin"];

/** `place` leads from the value to the part of it that is wrong. */
type Refuse = (problem: string, ...place: (string | number)[]) => void;

export function criterionValue(part: Part): z.ZodType<Criteria[string], Operand | Operators> {
  return z.unknown().transform((given, context): unknown => {
    const refuse: Refuse = (message, ...path) => context.addIssue({ code: "custom", message, path });
    if (Array.isArray(given)) return refuse('must not be a list; to take any of several values, use {"$in": […]}');
    return typeof given === "object" && given ? operatorsOf(part, given, refuse) : plainOf(part, given, refuse);
  }) as never;
}

/** It is compared as text, so a number, a boolean, and in a body null, stand for their own spelling. */
function plainOf(part: Part, given: unknown, refuse: Refuse): string {
  const text = cleaned(given === null && part !== "body" ? "" : String(given), part === "headers");
  const problem = textProblem(text, "leave the criterion out to match any value");
  if (problem) refuse(problem);
  return text;
}

async function operatorsOf(part: Part, given: object, refuse: Refuse): Promise<Operators> {
  const entries = Object.entries(given);
  if (entries.length === 0) refuse('must hold an operator, as in {"$exist": true}');
  const nested = entries.find(([name]) => !name.startsWith("$"));
  if (nested) refuse(`must be text, or an object of operators; a field inside it is named by its dot path`);

  const operators: Record<string, unknown> = {};
  for (const [name, operand] of nested ? [] : entries) {
    const refuseHere: Refuse = (problem, ...place) => refuse(problem, name, ...place);
    if (isOperator(name)) operators[name] = await operandOf(part, name, operand, refuseHere);
    else refuseHere(`is not an operator; use one of: ${OPERATORS.join(", ")}`);
  }
  const conflict = conflictIn(operators as Operators);
  if (conflict) refuse(`can never match, because ${conflict}`);
  return operators as Operators;
}

async function operandOf(part: Part, operator: Operator, given: unknown, refuse: Refuse): Promise<unknown> {
  const one = (each: unknown, ...place: number[]): unknown => {
    const isWhole = part === "headers" && EQUALITIES.includes(operator);
    const operand = typeof each === "string" ? cleaned(each, isWhole) : each;
    const problem = operandProblem(part, operator, operand);
    if (problem) refuse(problem, ...place);
    return problem ? undefined : operand;
  };
  if (operator === "$in" || operator === "$nin") {
    if (Array.isArray(given) && given.length > 0) return given.map((each, index) => one(each, index));
    return refuse("must be a list of one value or more");
  }
  const operand = one(given);
  const problem = operator === "$regex" && typeof operand === "string" && (await patternProblem(operand));
  if (problem) refuse(problem);
  return operand;
}

function operandProblem(part: Part, operator: Operator, operand: unknown): string | undefined {
  if (operator === "$exist") return typeof operand === "boolean" ? undefined : "must be true or false";
  if (typeof operand === "string")
    return textProblem(operand, '{"$regex": "^$"} matches empty text, and "." any other');
  if (operator === "$regex") return "must be text";
  if (isNumber(operand)) {
    const isHuge = Math.abs(readDecimal(String(operand))?.exponent ?? 0) > MAX_EXPONENT;
    return isHuge ? "must have an exponent of less than a billion" : undefined;
  }
  if (!EQUALITIES.includes(operator) && operator !== "$contains") return "must be text or a number";
  if (operand === null) return part === "body" ? undefined : 'cannot be null outside a body; use {"$exist": false}';
  return typeof operand === "boolean" ? undefined : "must be text, a number, true, false or null";
}

/** HTTP drops the space around a header's value. Elsewhere a space can be meant, and a line end at the end is not. */
function cleaned(text: string, isWholeHeader: boolean): string {
  if (text.length > MAX_CHARACTERS) return text;
  return isWholeHeader ? text.trim() : text.replace(/[\r\n]+$/, "");
}

/** An unset variable arrives as a blank, and must not open a route. */
function textProblem(text: string, adviceIfBlank: string): string | undefined {
  if (text.length > MAX_CHARACTERS) return `must be at most ${MAX_CHARACTERS} characters`;
  return text.trim() === "" ? `must not be blank; ${adviceIfBlank}` : undefined;
}

async function patternProblem(source: string): Promise<string | undefined> {
  try {
    const { size } = await compilePattern(source);
    if (size <= MAX_PATTERN_SIZE) return undefined;
    return `is too complex: it takes ${size} instructions, and the limit is ${MAX_PATTERN_SIZE}; lower its repeat counts`;
  } catch (error) {
    if (!(error as Error).name.startsWith("RE2JS")) throw error;
    return `is not an RE2 pattern: ${(error as Error).message.replace("error parsing regexp: ", "")}`;
  }
}

/** The contradictions that people write by mistake. */
function conflictIn(operators: Operators): string | undefined {
  if (operators.$exist === false && Object.keys(operators).length > 1) return "an absent value meets no other operator";
  const given = [...BOUNDS, "$eq" as const].filter((operator) => operators[operator] !== undefined);
  for (const low of given.filter((operator) => !operator.startsWith("$lt"))) {
    for (const high of given.filter((operator) => !operator.startsWith("$gt"))) {
      const order = orderOf(operators[low], operators[high]);
      const isStrict = low === "$gt" || high === "$lt";
      if (order > 0 || (order === 0 && isStrict)) return `no value meets both ${low} and ${high}`;
    }
  }
  return undefined;
}

/** NaN unless both are numbers or both are text. */
function orderOf(a: unknown, b: unknown): number {
  if (typeof a === "string" && typeof b === "string") return compare(nfc(a), nfc(b));
  const [first, second] = [a, b].map((each) => isNumber(each) && readDecimal(String(each)));
  return first && second ? compareDecimals(first, second) : Number.NaN;
}
