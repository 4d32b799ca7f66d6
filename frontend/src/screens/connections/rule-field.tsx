import { type ReactNode, use } from "react";
import type { Binding } from "../../api/draft.ts";
import { readRule, withLineNumbers } from "../../text/rules/read.ts";
import { useDebounced } from "../../ui/debounced.ts";
import { FieldNotes } from "../../ui/field-notes.tsx";
import { TextArea } from "../../ui/fields.tsx";

/** Long enough that a line which is still being typed is not called a mistake. */
export const RULE_PAUSE_MS = 500;

interface Props extends Binding {
  label: string;
  /** What the API has said of this very text, by dot path. */
  refusals?: Record<string, string>;
}

/** A rule as lines or as JSON, with its mistakes named by their line. */
export function RuleField({ refusals, ...field }: Props): ReactNode {
  const { name, value } = field;
  const notes = use(FieldNotes);
  const isSettled = useDebounced(value, RULE_PAUSE_MS) === value;
  const problem =
    withLineNumbers(name, value, { ...refusals, ...notes.problems }) ??
    (isSettled ? readRule(value).problem : undefined);
  return (
    <FieldNotes value={{ ...notes, problems: problem ? { [name]: problem } : {} }}>
      <TextArea
        {...field}
        rows={Math.min(Math.max(value.split("\n").length + 1, 3), 16)}
        hint={
          <>
            One on each line, like <code>amount &gt; 100</code>, <code>currency in eur, usd</code> or{" "}
            <code>header X-Live = 1</code>.
          </>
        }
      />
    </FieldNotes>
  );
}
