import { type ComponentProps, type ReactNode, useId } from "react";
import type { ChangeProps } from "./field-notes.tsx";
import { ChangedByOthers, useProblem } from "./field-notes.tsx";
import { ChevronsUpDown } from "./icons.ts";

interface Labelled extends ChangeProps {
  label: string;
  hideLabel?: boolean;
  hint?: ReactNode;
  /** The field's dot path in the API. */
  name?: string;
}

interface ControlProps extends Labelled {
  value: string;
  onChange(value: string): void;
  disabled?: boolean;
}

export interface ControlAttributes {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
}

export function Field({
  label,
  hideLabel,
  hint,
  name,
  describe,
  children,
}: Labelled & { children(control: ControlAttributes): ReactNode }): ReactNode {
  const id = useId();
  const problem = useProblem(name);
  const note = problem ?? hint;
  return (
    <div className="min-w-0">
      <label htmlFor={id} className={hideLabel ? "sr-only" : "mb-1 block font-medium"}>
        {label}
      </label>
      {children({ id, "aria-invalid": Boolean(problem), "aria-describedby": note ? `${id}-note` : undefined })}
      {note && (
        <p id={`${id}-note`} className={`wrap-anywhere mt-1 text-xs ${problem ? "text-bad" : "text-muted"}`}>
          {note}
        </p>
      )}
      <ChangedByOthers name={name} describe={describe} />
    </div>
  );
}

type InputProps = ControlProps & { isCode?: boolean } & Pick<
    ComponentProps<"input">,
    "type" | "placeholder" | "inputMode" | "onBlur" | "onKeyDown"
  >;

export function Input({ label, hideLabel, hint, name, describe, onChange, isCode, ...input }: InputProps): ReactNode {
  return (
    <Field {...{ label, hideLabel, hint, name, describe }}>
      {(control) => (
        <input
          {...control}
          {...input}
          // Otherwise a browser fills a saved password into a provider's secret.
          autoComplete={input.type === "password" ? "new-password" : "off"}
          autoCapitalize="off"
          spellCheck={false}
          className={`control ${isCode ? "font-mono text-xs" : ""}`}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  name,
  describe,
  onChange,
  ...area
}: Omit<ControlProps, "hideLabel"> & { placeholder?: string; rows?: number }): ReactNode {
  return (
    <Field {...{ label, hint, name, describe }}>
      {(control) => (
        <textarea
          rows={3}
          {...control}
          {...area}
          autoCapitalize="off"
          spellCheck={false}
          className="control block py-2 font-mono text-xs leading-5"
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export type Option = [value: string, label: string];

export function Select({
  label,
  hideLabel,
  hint,
  name,
  onChange,
  options,
  blank,
  describe = (chosen) => options.find(([value]) => value === chosen)?.[1] ?? (chosen || blank),
  beside,
  ...select
}: ControlProps & { options: Option[]; blank?: string; beside?: ReactNode }): ReactNode {
  // A value from the address bar, or of something deleted, still applies, so it must not look like the blank.
  const isListed = select.value === "" || options.some(([value]) => value === select.value);
  return (
    <Field {...{ label, hideLabel, hint, name, describe }}>
      {(control) => (
        <div className="flex flex-wrap gap-1.5 *:grow *:basis-44">
          {beside}
          <div className="relative min-w-0">
            <select
              {...control}
              {...select}
              className="control block appearance-none truncate pr-8"
              onChange={(event) => onChange(event.target.value)}
            >
              {blank !== undefined && <option value="">{blank}</option>}
              {!isListed && <option>{select.value}</option>}
              {options.map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
            <ChevronsUpDown className="pointer-events-none absolute top-2.5 right-2 size-3.5 text-muted" />
          </div>
        </div>
      )}
    </Field>
  );
}
