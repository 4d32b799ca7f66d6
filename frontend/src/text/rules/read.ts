/** Reads a rule as it was typed: lines that must all hold, or the API's JSON. */
import { PARTS, parseExactly, type Rule } from "../../../../functions/core/events/rules/language.ts";
import { Mistake, readLine } from "./line.ts";

/** Where in the rule each line went, by the dot paths that the API's refusals use. */
type Places = [place: string, line: number][];

export type ReadRule = { rule: Rule; places: Places; problem?: undefined } | { rule?: undefined; problem: string };

export function isWrittenAsJson(text: string): boolean {
  return text.trimStart().startsWith("{");
}

export function readRule(text: string): ReadRule {
  if (isWrittenAsJson(text)) return readJson(text);
  const rule: Rule = {};
  const places: Places = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === "") continue;
    try {
      const alternatives = readLine(line);
      const criteria = alternatives.length > 1 ? [{ $or: alternatives.map(allOf) }] : alternatives.flat();
      for (const criterion of criteria) places.push([add(rule, criterion), index + 1]);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      return { problem: `line ${index + 1} ${error.message}` };
    }
  }
  return { rule, places };
}

/** The API's refusal of a rule that it knows as `field`, naming lines where it was typed as lines. */
export function withLineNumbers(field: string, text: string, problems: Record<string, string>): string | undefined {
  const read = readRule(text);
  const places = read.rule ? read.places : [];
  const sentences = Object.entries(problems).flatMap(([path, problem]) => {
    if (path === field) return problem;
    if (!path.startsWith(`${field}.`)) return [];
    const inner = path.slice(field.length + 1);
    const [, line] =
      places.findLast(([place]) => place === inner) ??
      places.findLast(([place]) => inner.startsWith(`${place}.`) || place.startsWith(`${inner}.$`)) ??
      [];
    return line ? `line ${line}: ${inner} ${problem}` : `at ${inner}: ${problem}`;
  });
  return sentences.join("; ") || undefined;
}

function readJson(text: string): ReadRule {
  try {
    return { rule: parseExactly(text.trim()), places: [] };
  } catch (error) {
    return { problem: `is not valid JSON: ${(error as Error).message}` };
  }
}

function allOf(criteria: Rule[]): Rule {
  const rule: Rule = {};
  for (const criterion of criteria) add(rule, criterion);
  return rule;
}

/** Puts a rule of one criterion into `rule`, under `$and` if its own place is taken, and says where. */
function add(rule: Rule, criterion: Rule): string {
  const part = PARTS.find((each) => criterion[each]);
  if (part) {
    for (const [name, value] of Object.entries(criterion[part] ?? {})) {
      const earlier = Object.hasOwn(rule[part] ?? {}, name) ? rule[part]?.[name] : undefined;
      const [operator] = typeof value === "string" ? [] : Object.keys(value);
      const joins = operator && typeof earlier === "object" && !(operator in earlier);
      if (earlier !== undefined && !joins) break;
      rule[part] = { ...rule[part], [name]: joins ? { ...earlier, ...(value as object) } : value };
      return [part, name, operator ?? []].flat().join(".");
    }
  } else {
    const [key = ""] = Object.keys(criterion);
    if (!(key in rule)) {
      Object.assign(rule, criterion);
      return key;
    }
  }
  rule.$and = [...(rule.$and ?? []), criterion];
  return `$and.${rule.$and.length - 1}`;
}
