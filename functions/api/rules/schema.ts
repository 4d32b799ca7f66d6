/** The rule language in the API: a connection's `routing_rule`, the preview's, and the events filter `rule`. */
import { z } from "zod";
import { METHODS, type Part, parseExactly, type Rule } from "../../core/events/rules/language.ts";
import { isCredential } from "../../core/message/headers.ts";
import { bodyPath, clearable, HeaderName, line } from "../http/schema.ts";
import { criterionValue } from "./operands.ts";

export const MAX_RULE_BYTES = 16 * 1024;

/** Levels of `$and`, `$or` and `$not`. The table itself takes only 32 levels of nesting. */
export const MAX_RULE_DEPTH = 8;

const ANY_METHOD = ["ANY", "*"];

export const IS_CREDENTIAL = "is a credential, which is redacted before rules run; verify it on the source";

const NAMES: Record<Part, z.ZodString> = {
  headers: HeaderName.refine((name) => !isCredential(name.toLowerCase(), []), IS_CREDENTIAL),
  query: line(),
  body: bodyPath(500),
};

function criteria(part: Part) {
  // An entry with neither a name nor a value is an unused row of a form.
  const isUsed = ([name, value]: [string, unknown]): boolean =>
    name.trim() !== "" || (typeof value === "string" ? value.trim() !== "" : value !== null);
  return z
    .preprocess(
      (given, context) => {
        if (typeof given !== "object" || !given || Array.isArray(given)) return given;
        const used = Object.entries(given).filter(isUsed);
        // Hookdeck takes these inside a body, so rules that are brought from there have them here.
        const [group] = used.find(([name, value]) => /^\$(and|or|not)$/.test(name) && Object(value) === value) ?? [];
        const advice = `joins whole rules, so it goes outside ${part}, as in {"$or": [{"${part}": {…}}, {"${part}": {…}}]}`;
        if (group) context.addIssue({ code: "custom", path: [group], message: advice });
        // The result would lack one of these criteria, and so let more through than was asked for.
        const names = used.map(([name]) => NAMES[part].safeParse(name).data ?? name);
        const lost = names.find((name, index) => name === "__proto__" || names.indexOf(name) < index);
        const message = lost === "__proto__" ? "cannot be named" : "is named twice; join its operators, or use $and";
        if (lost !== undefined) context.addIssue({ code: "custom", path: [lost], message });
        return Object.fromEntries(used);
      },
      z.record(NAMES[part], criterionValue(part)),
    )
    .nullable()
    .optional();
}

const OWN_CRITERIA = {
  path: clearable(
    line(1024)
      .regex(/^[/*]/, "must start with / or *")
      .refine((path) => !/\?|%3f/i.test(path), "is matched without the query, so it cannot hold ? or %3F"),
  ),
  http_method: clearable(
    z
      .string()
      .trim()
      .toUpperCase()
      .refine((method) => [...METHODS, ...ANY_METHOD].includes(method), `must be ANY or one of: ${METHODS.join(", ")}`)
      .transform((method) => (ANY_METHOD.includes(method) ? null : method)),
  ),
  headers: criteria("headers"),
  query: criteria("query"),
  body: criteria("body"),
};

/** Stands for a rule inside a rule, which would otherwise make the OpenAPI document endless. */
const InnerRule = z.looseObject({});

/** Gives the rule without what is blank, so `{}` if it has no criterion. */
function ruleAt(depth: number): z.ZodType<Rule, Rule> {
  const inner = InnerRule.pipe(
    depth === MAX_RULE_DEPTH
      ? z.never(`is more than ${MAX_RULE_DEPTH} levels of $and, $or and $not deep`)
      : // An empty alternative would open the route to every event.
        (ruleAt(depth + 1).refine(hasCriteria, "must have a criterion") as never),
  );
  const several = z.array(inner).min(1).nullable().optional();
  const isGiven = ([, value]: [string, unknown]): boolean => Object.keys(value ?? {}).length > 0;
  return z
    .strictObject({ ...OWN_CRITERIA, $and: several, $or: several, $not: inner.nullable().optional() })
    .transform((rule) => Object.fromEntries(Object.entries(rule).filter(isGiven))) as never;
}

export function hasCriteria(rule: Rule): boolean {
  return Object.keys(rule).length > 0;
}

/** It takes `safeParseAsync`, because a pattern can only be checked once its engine is loaded. */
export const RuleInput: z.ZodType<Rule, Rule> = z.preprocess((given, context) => {
  // First, so that the patterns of an oversized rule are never compiled.
  const isTooLarge = (JSON.stringify(given)?.length ?? 0) > MAX_RULE_BYTES;
  if (isTooLarge) context.addIssue({ code: "custom", message: `must be at most ${MAX_RULE_BYTES} bytes` });
  return given;
}, ruleAt(0)) as never;

/** An empty one is refused, because a bulk call would then cover every event. */
export const RuleFilter: z.ZodType<Rule, string> = z
  .unknown()
  .meta({ type: "string" })
  .transform((given, context) => {
    try {
      return typeof given === "string" ? parseExactly(given) : given;
    } catch (error) {
      context.addIssue({ code: "custom", message: `is not valid JSON: ${(error as Error).message}` });
      return z.NEVER;
    }
  })
  .pipe(RuleInput.refine(hasCriteria, "must have a criterion; leave it out to match everything") as never) as never;

const ShownCriteria = z.record(z.string(), z.unknown()).optional();

export const ShownRule: z.ZodType<Rule> = z.object({
  path: z.string().optional(),
  http_method: z.string().optional(),
  headers: ShownCriteria,
  query: ShownCriteria,
  body: ShownCriteria,
  $and: z.array(InnerRule).optional(),
  $or: z.array(InnerRule).optional(),
  $not: InnerRule.optional(),
}) as never;
