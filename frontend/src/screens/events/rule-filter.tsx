import type { ReactNode } from "react";
import { ApiError } from "../../api/errors.ts";
import { readRule, withLineNumbers } from "../../text/rules/read.ts";
import { linkedRuleText } from "../../text/rules/write.ts";
import { type Filters, useTypedFilter } from "../../ui/filters.tsx";
import { RuleField } from "../connections/rule-field.tsx";

/** Typed as a connection's rule is. The address holds it as JSON text, which is what the API takes. */
export function RuleFilter({ filters }: { filters: Filters }): ReactNode {
  const { value, onChange, onBlur } = useTypedFilter(filters, "rule", ruleForAddress, linkedRuleText);
  return (
    <fieldset className="col-span-full min-w-0" onBlur={onBlur}>
      <RuleField name="rule" label="Rule" value={value} onChange={onChange} />
    </fieldset>
  );
}

/** What is wrong with the rule in the address, by its line. `error` is the API's answer to it, which knows no lines. */
export function ruleProblem({ values: { rule } }: Filters, error: Error | null | undefined): string | undefined {
  if (!rule) return undefined;
  const text = linkedRuleText(rule);
  return readRule(text).problem ?? withLineNumbers("rule", text, error instanceof ApiError ? error.fields : {});
}

function ruleForAddress(typed: string): string | undefined {
  const { rule } = readRule(typed);
  return rule && JSON.stringify(rule);
}
