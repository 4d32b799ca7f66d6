/** Brings someone else's saved changes into a form that has typing in it. */
import { isWrittenAsJson } from "./rules/read.ts";

type Values = Record<string, string>;

export interface OthersChange {
  /** The field as it is saved now. */
  value: string;
  /** Both changed it, so the form kept the typing, and saving will replace their change. */
  clashes: boolean;
}

export interface Merged {
  values: Values;
  changes: Record<string, OthersChange>;
}

/** `base` is what both started from. The fields in `lists` hold one entry on each line, and merge line by line. */
export function merge(base: Values, mine: Values, theirs: Values, lists: readonly string[] = []): Merged {
  const merged: Merged = { values: {}, changes: {} };
  for (const name of new Set([base, theirs, mine].flatMap(Object.keys))) {
    const [was, typed, value] = [base[name] ?? "", mine[name] ?? "", theirs[name] ?? ""];
    const { text, clashes } = mergeField(was, typed, value, lists.includes(name));
    merged.values[name] = text;
    if (value !== was) merged.changes[name] = { value, clashes };
  }
  return merged;
}

function mergeField(base: string, mine: string, theirs: string, isList: boolean): { text: string; clashes: boolean } {
  if (mine === base) return { text: theirs, clashes: false };
  if (theirs === base || theirs === mine) return { text: mine, clashes: false };
  // A rule can also be JSON, whose lines mean nothing apart.
  if (!isList || [base, mine, theirs].some(isWrittenAsJson)) return { text: mine, clashes: true };
  const { values, changes } = merge(byName(base), byName(mine), byName(theirs));
  return {
    text: Object.values(values).filter(Boolean).join("\n"),
    clashes: Object.values(changes).some(({ clashes }) => clashes),
  };
}

/** What a line is about: a header, a variable, or the field that a rule compares. */
const NAME = /^(?:(?:not|header|query|body)\s+)*[^\s:=<>!]*/i;

/** Each line under its name. Lines of one name stay together, so that no typing is dropped. */
function byName(text: string): Values {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const groups = Map.groupBy(lines, (line) => `line ${NAME.exec(line)?.[0].toLowerCase()}`);
  return Object.fromEntries([...groups].map(([name, same]) => [name, same.join("\n")]));
}
