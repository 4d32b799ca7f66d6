import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import type { Action } from "../api/action.ts";
import { ApiError } from "../api/client.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

const Problems = createContext<Record<string, string>>({});

interface FormProps {
  action: Pick<Action, "error" | "isPending"> & { mutate(): void };
  submit: string;
  isDangerous?: boolean;
  /** Keeps the buttons of a long form in view. */
  isPinned?: boolean;
  /** Other buttons, before the one that submits. */
  beside?: ReactNode;
  children: ReactNode;
}

/** Hands the API's refusals to the fields that they name, and shows the rest itself. */
export function Form({ action, submit, isDangerous, isPinned, beside, children }: FormProps): ReactNode {
  const { error } = action;
  const ref = useRef<HTMLFormElement>(null);
  const [isBesideField, setBesideField] = useState(false);
  useEffect(() => {
    const field = error && ref.current?.querySelector<HTMLElement>("[aria-invalid=true], [data-problem]");
    field?.focus({ preventScroll: true });
    field?.scrollIntoView({ block: "center" });
    setBesideField(Boolean(field));
  }, [error]);

  return (
    <form
      ref={ref}
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        // React would carry a dialog's submit on to the form that opened the dialog.
        event.stopPropagation();
        if (!action.isPending) action.mutate();
      }}
    >
      <Problems value={error instanceof ApiError ? error.fields : {}}>{children}</Problems>
      <div
        className={`flex flex-wrap justify-end gap-2 ${isPinned ? "sticky bottom-0 z-10 -mx-1 -mb-6 border-t bg-page px-1 py-3" : ""}`}
      >
        {error && !isBesideField && (
          <div className="mb-2 w-full">
            <Notice tone="bad" role="alert" title={error.message} />
          </div>
        )}
        {beside}
        <Button type="submit" kind={isDangerous ? "danger" : "primary"} busy={action.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

/** What is wrong with the field at this dot path, or with anything inside it, as a sentence. */
export function useProblem(name: string | undefined, { exact = false } = {}): string | undefined {
  const sentences = Object.entries(use(Problems)).flatMap(([path, problem]) => {
    if (path === name)
      return /^(is|must|cannot|can|needs|holds|has|does|could)\b/.test(problem) ? `This ${problem}` : problem;
    if (exact || !path.startsWith(`${name}.`)) return [];
    const inner = path.slice(`${name}.`.length);
    return `${/^\d+$/.test(inner) ? `Entry ${Number(inner) + 1}` : inner} ${problem}`;
  });
  return (
    sentences.map((text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".")).join(" ") || undefined
  );
}

/** A problem with several fields together, or with a control that is not a `Field`. */
export function GroupProblem({ name }: { name: string }): ReactNode {
  const problem = useProblem(name, { exact: true });
  return (
    problem && (
      <p data-problem role="alert" tabIndex={-1} className="wrap-anywhere text-bad text-xs outline-none">
        {problem}
      </p>
    )
  );
}

export interface Binding {
  name: string;
  value: string;
  onChange(value: string): void;
}

export interface Draft<Values> {
  /** As the form opened, whatever has been read since. */
  initial: Values;
  values: Values;
  set(values: Partial<Values>): void;
  bind(name: keyof Values & string): Binding;
}

/** What is typed in a form, as text, under the dot paths by which the API names the fields. */
export function useDraft<Values extends Record<keyof Values, string>>(given: Values): Draft<Values> {
  const [initial] = useState(given);
  const [values, setValues] = useState(given);
  const set = (changed: Partial<Values>): void => setValues((current) => ({ ...current, ...changed }));
  return {
    initial,
    values,
    set,
    bind: (name) => ({ name, value: values[name], onChange: (value) => set({ [name]: value } as Partial<Values>) }),
  };
}

export function FormSection({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="panel grid gap-x-8 gap-y-4 p-5 md:grid-cols-[14rem_minmax(0,1fr)]">
      <div>
        <h2 className="font-semibold">{title}</h2>
        {about && <p className="mt-1 text-muted">{about}</p>}
      </div>
      <div className="space-y-4">{children}</div>
    </section>
  );
}

export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">{children}</div>;
}
