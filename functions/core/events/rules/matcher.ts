/**
 * Checks an event against a rule. A criterion holds, fails, or cannot be decided: the body is unreadable, the header
 * was redacted, or there is too much to read. `$not` leaves an undecided criterion undecided, and an undecided rule
 * does not match. So bad input never opens a route.
 *
 * Operators are tried on the values that are there. An absent value therefore meets only `$exist: false`, and fails
 * even `$neq` and `$nin`. Where a name has several values, through `*` or because it is repeated, one and the same
 * value must meet all the operators.
 */
import type { Criterion, RoutingRule } from "../../config/connection.ts";
import type { BodyView } from "../../message/body-view.ts";
import { headerText } from "../../message/header-text.ts";
import { headerValue, REDACTED } from "../../message/headers.ts";
import type { RequestHead } from "../../message/request.ts";
import { MAX_ELEMENTS } from "../../message/select.ts";
import type { Operand, Operator, Part } from "./language.ts";
import { compileTest, type Test, type Value } from "./operators.ts";
import { matchesPath, queryValues } from "./request.ts";
import { writtenValue } from "./stored.ts";

/**
 * The bytes that one rule may read of one event, counting each pass over them. It bounds the time that a huge body can
 * cost, and unlike a deadline it gives the same verdict every time.
 */
export const MAX_READ_BYTES = 50_000_000;

/** Each further element of a list counts as this many, since even an empty one takes time. */
const ELEMENT_BYTES = 20;

/** A skip reason shows no more of the values that a criterion found. */
export const MAX_FOUND = 3;

/** What one criterion made of the event. */
export interface Finding {
  /** Such as "header X-Live". */
  subject: string;
  found: Value[];
  /** What the values failed, such as "$gt 100". Absent if the criterion held. */
  needs?: string;
  /** A sentence that says why it could not be decided. */
  obstacle?: string;
}

interface Verdict {
  /** Undefined if it cannot be decided. */
  holds: boolean | undefined;
  /** The criteria that settled it. */
  findings: Finding[];
}

export type Matcher = (head: RequestHead, body: BodyView) => Verdict;

interface Reading {
  head: RequestHead;
  body: BodyView;
  bytesLeft: number;
}

type Check = (reading: Reading) => Verdict;

const SUBJECTS: Record<Part, string> = { headers: "header", query: "query parameter", body: "body field" };
const TOO_MUCH = "It is too large for this rule to read.";
const TOO_MANY = `Its path goes through more than ${MAX_ELEMENTS} list elements.`;

/** A cached connection keeps its rule, and so its compiled patterns, from one event to the next. */
const matchers = new WeakMap<RoutingRule, Matcher>();

export async function compileRule(rule: RoutingRule): Promise<Matcher> {
  const known = matchers.get(rule);
  if (known) return known;
  const check = await ruleCheck(rule);
  const matcher: Matcher = (head, body) => check({ head, body, bytesLeft: MAX_READ_BYTES });
  matchers.set(rule, matcher);
  return matcher;
}

/** The body comes after the rest of the request, so that it is often not read at all. */
async function ruleCheck({ path, method, headers, query = [], body, and = [], or, not }: RoutingRule): Promise<Check> {
  const checks = await Promise.all([
    path && headCheck("path", path, (head) => head.path, matchesPath),
    method && headCheck("method", method, (head) => head.method.toUpperCase(), Object.is),
    ...headers.map((each) => criterionCheck("headers", each)),
    ...query.map((each) => criterionCheck("query", each)),
    ...body.map((each) => criterionCheck("body", each)),
    ...and.map(ruleCheck),
    or && Promise.all(or.map(ruleCheck)).then((alternatives) => firstThat(true, alternatives)),
    not && ruleCheck(not).then(negated),
  ]);
  return firstThat(
    false,
    checks.flatMap((check) => check || []),
  );
}

/** "And" stops at the first check that fails, and "or" at the first that holds. */
function firstThat(settles: boolean, checks: Check[]): Check {
  return (reading) => {
    const findings: Finding[] = [];
    let undecided: Verdict | undefined;
    for (const check of checks) {
      const verdict = check(reading);
      if (verdict.holds === settles) return verdict;
      if (verdict.holds === undefined) undecided ??= verdict;
      findings.push(...verdict.findings);
    }
    return undecided ?? { holds: !settles, findings };
  };
}

function negated(check: Check): Check {
  return (reading) => {
    const { holds, findings } = check(reading);
    return { holds: holds === undefined ? undefined : !holds, findings };
  };
}

function headCheck(
  subject: string,
  wanted: string,
  read: (head: RequestHead) => string,
  matches: (wanted: string, text: string) => boolean,
): Check {
  return ({ head }) => {
    const holds = matches(wanted, read(head));
    return { holds, findings: [{ subject, found: [textValue(read(head))], needs: holds ? undefined : wanted }] };
  };
}

async function criterionCheck(part: Part, [name, stored]: Criterion): Promise<Check> {
  const subject = `${SUBJECTS[part]} ${name}`;
  const wanted = writtenValue(stored);
  const isPlain = typeof wanted === "string";
  const tests = await Promise.all(
    (Object.entries(isPlain ? { $eq: wanted } : wanted) as [Operator, Operand | Operand[]][]).map(
      async ([operator, operand]): Promise<Test & { needs: string }> => ({
        ...(await compileTest(operator, operand)),
        needs: `${isPlain ? "" : `${operator} `}${JSON.stringify(operand)}`,
      }),
    ),
  );
  const wantsAbsence = !isPlain && wanted.$exist === false;
  const readsValue = isPlain || Object.keys(wanted).some((operator) => operator !== "$exist");
  const passes = isPlain || !readsValue ? 0 : tests.reduce((sum, test) => sum + (test.passes ?? 1), 0);
  const walksList = part === "body" && name.includes("*");
  const undecided = (obstacle: string): Verdict => ({ holds: undefined, findings: [{ subject, found: [], obstacle }] });
  const held = (found: Value[]): Verdict => ({ holds: true, findings: [{ subject, found }] });

  return (reading) => {
    const { head, body } = reading;
    const unreadable = part === "body" && body.whyNoFields;
    if (unreadable) return undecided(unreadable);
    if (walksList && !spend(reading, body.fields?.bytes.length ?? 0)) return undecided(TOO_MUCH);
    // Someone may have copied the header as it is shown, one character for each byte.
    if (part === "headers" && headerValue(head.headers, name) === wanted) return held([textValue(wanted as string)]);

    const found: Value[] = [];
    let needs: string | undefined;
    for (const value of valuesOf(reading, part, name)) {
      if (part !== "body" && readsValue && value.text === REDACTED) return undecided("It holds a credential.");
      const bytes = (passes && passes * (value.bytes ?? value.text).length) + (found.length && ELEMENT_BYTES);
      if (!spend(reading, bytes)) return undecided(TOO_MUCH);
      const failed = tests.find((test) => !test.holds(value));
      if (!failed) return held([value]);
      needs ??= failed.needs;
      if (found.length <= MAX_FOUND) found.push(value);
    }
    if (part === "body" && body.wasCutShort(name)) return undecided(TOO_MANY);
    if (wantsAbsence && found.length === 0) return held([]);
    return { holds: false, findings: [{ subject, found, needs: needs ?? tests[0]?.needs }] };
  };
}

function valuesOf({ head, body }: Reading, part: Part, name: string): Iterable<Value> {
  if (part === "body") return body.all(name);
  if (part === "query") return queryValues(head.query, name).map(textValue);
  const header = headerValue(head.headers, name);
  return header === undefined ? [] : [textValue(headerText(header))];
}

/** Whether that many bytes were left. If not, none are used, so that smaller values can still be read. */
function spend(reading: Reading, bytes: number): boolean {
  if (bytes > reading.bytesLeft) return false;
  reading.bytesLeft -= bytes;
  return true;
}

function textValue(text: string): Value {
  return { kind: "string", text };
}
