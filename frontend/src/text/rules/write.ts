/** Shows a rule. Lines are used only if they read back as the very same rule, so editing them can never alter it. */
import { canonicalJson } from "../../../../functions/api/http/canonical-json.ts";
import {
  type Criteria,
  isNumber,
  type Operator,
  PARTS,
  type Part,
  type Rule,
} from "../../../../functions/core/events/rules/language.ts";
import { readRule } from "./read.ts";
import { PART_WORDS, SPELLINGS } from "./spellings.ts";

export function ruleText(rule: Rule | null | undefined): string {
  return rule ? (ruleLines(rule) ?? ruleJson(rule)) : "";
}

export function ruleJson(rule: Rule): string {
  return JSON.stringify(rule, null, 2);
}

/** Undefined if only JSON can say it. */
export function ruleLines(rule: Rule): string | undefined {
  return faithful(rule, [linesOf(rule).join("\n")]);
}

/** Shows the rule that a URL holds as JSON. Invalid text is shown unchanged, so that it gets an error and is not dropped. */
export function linkedRuleText(json: string): string {
  const { rule } = readRule(json);
  return (rule && ruleText(rule)) || json;
}

/** The rule may be anything that was typed as JSON, so no shape is relied on. */
function linesOf(rule: Rule | undefined): string[] {
  const list = (rules: Rule[] | undefined): Rule[] => (Array.isArray(rules) ? rules : []);
  const together = (inner: Rule): string => linesOf(inner).join(" and ");
  if (!rule) return [];
  return [
    rule.http_method && `method = ${rule.http_method}`,
    rule.path && `path = ${/[\s,;]/.test(rule.path) ? JSON.stringify(rule.path) : rule.path}`,
    ...PARTS.flatMap((part) =>
      Object.entries(rule[part] ?? {}).flatMap(([name, value]) =>
        oneByOne(value).map((each) => lineOf(part, name, each)),
      ),
    ),
    list(rule.$or).map(together).join(" or "),
    rule.$not && `not ${together(rule.$not)}`,
    ...list(rule.$and).flatMap(linesOf),
  ].flatMap((line) => line || []);
}

function oneByOne(value: Criteria[string]): Criteria[string][] {
  if (typeof value !== "object" || !value) return [value];
  return Object.entries(value).map(([operator, operand]) => ({ [operator]: operand }));
}

/** The plainest spelling that means this criterion. */
function lineOf(part: Part, name: string, value: Criteria[string]): string {
  const word = PART_WORDS[part];
  const names = [...(part === "body" ? [name] : []), `${word} ${name}`, `${word} ${JSON.stringify(name)}`];
  const lines = names.flatMap((start) => comparisons(value).map((rest) => `${start} ${rest}`));
  return faithful({ [part]: { [name]: value } }, lines) ?? "?";
}

function comparisons(value: Criteria[string]): string[] {
  if (typeof value !== "object" || !value) return [`= ${value}`, `= ${JSON.stringify(value)}`];
  const [operator, operand] = Object.entries(value)[0] ?? [];
  if (operator === "$exist") return [SPELLINGS[operand ? "$exist" : "missing"][0]];
  const words = [...(operator === "$eq" && isNumber(operand) ? ["="] : []), SPELLINGS[operator as Operator]?.[0]];
  const items = [operand].flat();
  const operands = [items.map(String), items.map((item) => JSON.stringify(item)), [`"${operand}"`], [`'${operand}'`]];
  return words.flatMap((word) => operands.map((each) => `${word} ${each.join(", ")}`));
}

/** The first of `texts` that has no invisible characters and reads back as exactly `rule`. */
function faithful(rule: Rule, texts: string[]): string | undefined {
  const wanted = canonicalJson(rule);
  return texts.find((text) => !/[^\P{C}\n]/u.test(text) && canonicalJson(readRule(text).rule) === wanted);
}
