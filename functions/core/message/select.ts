/** Follows a path through a body's fields. */
import { ANY, parsePath, type Step, splitBrackets } from "./field-path.ts";
import type { JsonValue } from "./json.ts";

/** Holds the text of an XML element that also has attributes or children. */
export const TEXT = "#text";

/** One path looks at no more, so that a huge list cannot use up the time that all connections share. */
export const MAX_ELEMENTS = 500_000;

/** What all the steps of one path share. */
interface Walk {
  listsAreImplied: boolean;
  onLimit(): void;
  elementsLeft: number;
}

/**
 * Every value that the path names, each read only when it is reached. It calls `onLimit` if it leaves elements unread.
 *
 * Forms and XML have no lists, only names that repeat, so one sender's field is a list in some events and not in others.
 * With `listsAreImplied`, one path serves both: a single value answers to `*` and `0`, and a name that is asked of a
 * list is asked of each element.
 */
export function* select(
  root: JsonValue,
  path: string,
  listsAreImplied: boolean,
  onLimit: () => void,
): Generator<JsonValue, undefined> {
  const walk: Walk = { listsAreImplied, onLimit, elementsLeft: MAX_ELEMENTS };
  const steps = parsePath(path);
  let isFound = false;
  for (const value of typeof steps === "string" ? [] : follow(walk, root, steps)) {
    isFound = true;
    yield value;
  }
  // A member's own name can hold brackets and quotes.
  if (!isFound && /["']/.test(path)) yield* follow(walk, root, path.split("."));
}

/** Kept outside `select`, because V8 takes longer to create a generator function than to follow a short path. */
function* follow(walk: Walk, value: JsonValue, steps: Step[]): Generator<JsonValue, undefined> {
  const { listsAreImplied } = walk;
  const step = steps[0];
  if (step === undefined) return yield* [listsAreImplied ? textOr(value) : value];
  const rest = steps.slice(1);
  const isList = value.kind === "array";
  const isPosition = step === ANY || /^\d+$/.test(step);
  if (isList && (step === ANY || (listsAreImplied && !isPosition))) {
    for (const item of value.items()) {
      if (walk.elementsLeft-- <= 0) return void walk.onLimit();
      yield* follow(walk, item, step === ANY ? rest : steps);
    }
    return;
  }
  const child = value.get(step === ANY ? "*" : step);
  if (child) return yield* follow(walk, child, rest);
  const isItself = step === TEXT ? value.kind === "string" : !isList && (step === ANY || step === "0");
  if (listsAreImplied && isItself) return yield* follow(walk, value, rest);
  // People also write `items[0]` and `data[email]`.
  const parts = step === ANY ? [] : splitBrackets(step).map((part) => (part === "*" || part === "" ? ANY : part));
  if (parts.length > 1) yield* follow(walk, value, [...parts, ...rest]);
}

/** An element that has only attributes and text reads as its text, as it would without the attributes. */
function textOr(value: JsonValue): JsonValue {
  if (value.kind !== "object") return value;
  const [name, text] = value.entries().find(([each]) => !each.startsWith("@")) ?? [];
  return text && name === TEXT ? text : value;
}
