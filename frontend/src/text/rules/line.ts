/** Reads one typed line, such as `amount > 100`, `currency in eur, usd` or `header X-Live = 1 or query force exists`. */
import {
  type Criteria,
  exactNumber,
  METHODS,
  type Operand,
  PARTS,
  type Part,
  type Rule,
} from "../../../../functions/core/events/rules/language.ts";
import { OPENING_QUOTE, unquoted } from "../typed.ts";
import { type Comparison, comparisonAt, PART_WORDS } from "./spellings.ts";

/** A line that cannot be read. The message is worded to follow the line's number, as in "line 3 has no value". */
export class Mistake extends Error {}

const AND = /^\s*(?:and\s|&&)\s*/i;
const OR = /^\s*(?:or\s|\|\|)\s*/i;
const NEXT_CRITERION = String.raw`\s+(?:and|or|&&|\|\|)(?:\s|$)`;

const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’)/;
const NAME = /^(?:\[\s*(?:"(?:[^"\\]|\\.)*"|'[^']*')\s*\]|[^\s=<>!~≠≥≤:()"']|:(?=[^\s=]*\s*[=<>!]))+/;
const BARE_VALUE = new RegExp(`^.*?(?=${NEXT_CRITERION}|$)`, "is");
const BARE_ITEM = new RegExp(String.raw`^.*?(?=\s*[,\])]|${NEXT_CRITERION}|$)`, "is");
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** An unquoted value that holds an operator or a comma was most likely meant as a second condition, so it is refused. */
const NOT_A_VALUE = /^([=~]|[<>]=?\s*-?\d)|\s[=<>!]=?\s|,|&&|\|\|/;

/** The alternatives that `or` separates. Each is a list of rules of one criterion, which must all hold. */
export function readLine(line: string): Rule[][] {
  const text = new Text(line.trim());
  if (text.take(OR)) throw new Mistake("starts with or; put the alternatives on one line");
  text.take(AND);
  const alternatives: Rule[][] = [];
  do {
    const criteria: Rule[] = [];
    do criteria.push(criterion(text));
    while (text.take(AND));
    alternatives.push(criteria);
  } while (text.take(OR));
  if (!/^[\s,;]*$/.test(text.rest)) throw new Mistake(`has “${text.rest.trim()}” left over`);
  return alternatives;
}

/** What is still to be read of a line. */
class Text {
  rest: string;

  constructor(line: string) {
    this.rest = line;
  }

  take(pattern: RegExp): string | undefined {
    const taken = pattern.exec(this.rest)?.[0];
    this.rest = this.rest.slice(taken?.length);
    return taken;
  }

  /** Takes a leading word, unless it is itself the name that is compared, as in `header = 1`. */
  takeWord(word: string): boolean {
    const taken = new RegExp(`^${word}(?=\\s)`, "i").exec(this.rest)?.[0];
    if (!taken || comparisonAt(this.rest.slice(taken.length))) return false;
    this.rest = this.rest.slice(taken.length).trimStart();
    return true;
  }

  takeComparison(): Comparison | undefined {
    const found = comparisonAt(this.rest);
    this.rest = this.rest.slice(found?.length);
    return found?.comparison;
  }
}

function criterion(text: Text): Rule {
  if (text.takeWord("not")) return { $not: criterion(text) };
  if (/^[(!]/.test(text.rest))
    throw new Mistake("can use not, and and or, but no brackets or !; for those, edit as JSON");
  const word = text.take(/^(path|(http_)?method)(?=[\s=:!<>~≠])/i);
  if (word) return requestCriterion(text, word);

  const part = PARTS.find((each) => text.takeWord(`${PART_WORDS[each]}s?`)) ?? "body";
  const name = quoted(text) ?? text.take(NAME);
  const comparison = name ? text.takeComparison() : undefined;
  if (!name || !comparison) {
    const advice = "Put a name with spaces in quotes, and a value that holds “and” or “or” too";
    throw new Mistake(`must compare ${name ? `${name} ` : "a name "}with a value, as in amount > 100. ${advice}`);
  }
  const rule = { [part]: { [name]: criterionValue(text, part, name, comparison) } };
  return comparison === "lacks" ? { $not: rule } : rule;
}

function requestCriterion(text: Text, word: string): Rule {
  const isPath = word.toLowerCase() === "path";
  const comparison = text.takeComparison() ?? (text.take(/^\s+/) && "=");
  const isList = comparison === "$in" || comparison === "$nin";
  const values = (isList ? list(text, word) : [single(text, word)]).map((each) => each.text);
  const isValid = (value: string): boolean =>
    isPath ? /^[/*]/.test(value) : [...METHODS, "ANY"].includes(value.toUpperCase());
  if (!["=", "$eq", "$neq", "$in", "$nin"].includes(comparison ?? "") || !values.every(isValid)) {
    const example = isPath ? "path = /hooks/*" : "method = POST";
    throw new Mistake(`must read like ${example}. For the body's field of that name, start with: body ${word}`);
  }
  const rules = values.map((value): Rule => (isPath ? { path: value } : { http_method: value.toUpperCase() }));
  const rule = rules.length > 1 ? { $or: rules } : (rules[0] ?? {});
  return comparison === "$neq" || comparison === "$nin" ? { $not: rule } : rule;
}

interface Typed {
  text: string;
  isQuoted: boolean;
}

function criterionValue(text: Text, part: Part, name: string, comparison: Comparison): Criteria[string] {
  const operand = (typed: Typed): Operand => operandOf(typed, part);
  switch (comparison) {
    case "$exist":
    case "missing":
      return { $exist: comparison === "$exist" };
    case "$in":
    case "$nin":
      return { [comparison]: list(text, name).map(operand) };
    case "$regex":
      return { $regex: pattern(text, name) };
    case "$startsWith":
    case "$endsWith":
      return { [comparison]: single(text, name).text };
    case "$gt":
    case "$gte":
    case "$lt":
    case "$lte":
      return { [comparison]: bound(single(text, name)) };
    case "=": {
      // Whoever types `amount = 100` also means 100.00.
      const typed = single(text, name);
      return part === "body" && !typed.isQuoted && JSON_NUMBER.test(typed.text) ? { $eq: operand(typed) } : typed.text;
    }
    default:
      return { [comparison === "lacks" ? "$contains" : comparison]: operand(single(text, name)) };
  }
}

function operandOf({ text, isQuoted }: Typed, part: Part): Operand {
  if (isQuoted) return text;
  if (JSON_NUMBER.test(text)) return exactNumber(text);
  return text === "true" || text === "false" || (text === "null" && part === "body") ? JSON.parse(text) : text;
}

/** Text is taken only in quotes or as a date, or `amount > 100€` would quietly compare letter by letter. */
function bound({ text, isQuoted }: Typed): Operand {
  if (isQuoted || /^\d{4}-\d\d(-\d\d|$)/.test(text)) return text;
  const digits = text
    .replace(/^\+/, "")
    .replace(/^−/, "-")
    .replace(/^(-?)\./, "$10.");
  if (JSON_NUMBER.test(digits)) return exactNumber(digits);
  throw new Mistake(
    `compares with ${text}, which is neither a number like 1000.50 nor a date like 2027-01-31. To compare as text, put it in quotes`,
  );
}

function single(text: Text, name: string): Typed {
  const typed = nextValue(text, name, BARE_VALUE);
  if (typed.isQuoted) return typed;
  const bare = typed.text.replace(/(?<=.)[,;]$/, "");
  if (/^-?[\d.]+(,[\d.]+)+$/.test(bare)) throw new Mistake(`has a comma in ${bare}; write a number like 1000.50`);
  if (!NOT_A_VALUE.test(bare)) return { ...typed, text: bare };
  throw new Mistake(`gives ${name} more than one value. Use “in” for a list, or put the value in quotes`);
}

function list(text: Text, name: string): Typed[] {
  const isEnclosed = text.take(/^[[(]\s*/);
  const items: Typed[] = [];
  do items.push(nextValue(text, name, BARE_ITEM));
  while (text.take(/^\s*,\s*/) && !/^([\])]|$)/.test(text.rest));
  if (isEnclosed && !text.take(/^\s*[\])]/)) throw new Mistake("does not close its list");
  return items;
}

/** Backslashes stay as they are, also in quotes. `/x/i` is read as in JavaScript. */
function pattern(text: Text, name: string): string {
  const inQuotes = text.take(QUOTED);
  if (inQuotes) return inQuotes.slice(1, -1);
  const bare = nextValue(text, name, BARE_VALUE).text;
  const [, source, flags] = /^\/(.+)\/([ims]*)$/.exec(bare) ?? [];
  return source === undefined ? bare : `${flags && `(?${flags})`}${source}`;
}

function nextValue(text: Text, name: string, bare: RegExp): Typed {
  const inQuotes = quoted(text);
  const value = inQuotes ?? text.take(bare)?.trim() ?? "";
  if (value.trim() === "") throw new Mistake(`gives ${name} no value`);
  return { text: value, isQuoted: inQuotes !== undefined };
}

function quoted(text: Text): string | undefined {
  if (!OPENING_QUOTE.test(text.rest)) return undefined;
  const taken = text.take(QUOTED);
  if (!taken) throw new Mistake("has a quote that is not closed");
  const inside = unquoted(taken);
  if (inside === undefined) throw new Mistake("has a lone backslash or a tab in double quotes; use single quotes");
  return inside;
}
