/**
 * Has dynalite parse each expression once. Its parsers take longer than the rest of a conditional write, and the
 * functions use the same few expressions over and over. The tree that a parser gives holds the call's values, so the
 * cache keeps a function that builds the tree again around the values of another call.
 */
import { createRequire } from "node:module";

type Values = Record<string, object>;

interface Context {
  attrNames?: Record<string, string>;
  attrVals?: Values;
  /** A parser strikes out those that it meets. dynalite refuses the call if any are left. */
  unusedAttrNames: Record<string, true>;
  unusedAttrVals: Record<string, true>;
  compare(operator: "GT", left?: object, right?: object): boolean;
}

interface Parser {
  /** Gives a tree, or a string that says what is wrong. */
  parse(text: string, options: { context: Context }): unknown;
}

type Builder = (values: Values) => unknown;

const require = createRequire(import.meta.url);

for (const kind of ["condition", "projection", "update"]) cacheTrees(require(`dynalite/db/${kind}Parser`));

function cacheTrees(parser: Parser): void {
  const { parse } = parser;
  const known = new Map<string, { build: Builder; placeholders: string[] }>();
  parser.parse = (text, { context }) => {
    const { attrVals: values = {}, unusedAttrNames, unusedAttrVals } = context;
    const key = cacheKey(text, context);
    const cached = known.get(key);
    if (!cached) {
      const tree = parse(text, { context });
      if (typeof tree === "string") return tree;
      known.set(key, { build: builderOf(tree, values), placeholders: text.match(/[#:]\w+/g) ?? [] });
      return tree;
    }
    for (const name of cached.placeholders) delete (name.startsWith("#") ? unusedAttrNames : unusedAttrVals)[name];
    return cached.build(values);
  };
}

/** Besides the text and the names, a parser checks the type of each value, and that a range's bounds are in order. */
function cacheKey(text: string, { attrNames, attrVals = {}, compare }: Context): string {
  const types = Object.entries(attrVals).map(([name, value]) => name + Object.keys(value));
  const ranges = [...text.matchAll(/BETWEEN\s+(:\w+)\s+AND\s+(:\w+)/gi)];
  const reversed = ranges.map(([, from = "", to = ""]) => compare("GT", attrVals[from], attrVals[to]));
  return JSON.stringify([text, attrNames, types, reversed]);
}

/** Each call gets a tree of its own, because dynalite changes some of them. */
function builderOf(node: unknown, values: Values): Builder {
  if (typeof node !== "object" || node === null) return () => node;
  const placeholder = Object.keys(values).find((name) => values[name] === node);
  if (placeholder) return (given) => given[placeholder];
  if (Array.isArray(node)) {
    const items = node.map((item) => builderOf(item, values));
    return (given) => items.map((build) => build(given));
  }
  const fields = Object.entries(node).map(([name, field]) => [name, builderOf(field, values)] as const);
  return (given) => Object.fromEntries(fields.map(([name, build]) => [name, build(given)]));
}
