import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { EventFilters } from "../api/types.ts";
import { timeForAddress, timeForField } from "../text/time-filter.ts";
import { Input } from "./fields.tsx";
import { CalendarDays } from "./icons.ts";
import { Picker } from "./picker.tsx";

/** Those of the lists of events, and of the audit log. */
export type FilterValues = EventFilters & Partial<Record<"project_id" | "actor" | "action" | "resource_id", string>>;

type Name = keyof FilterValues;

export interface Filters {
  values: FilterValues;
  isSet: boolean;
  set(changed: FilterValues): void;
  clear(): void;
}

/** Filters live in the address, so that a view can be reloaded and shared. */
export function useFilters(names: readonly Name[]): Filters {
  const search = useSearch({ strict: false });
  const navigate = useNavigate();
  const values = Object.fromEntries(names.flatMap((name) => (search[name]?.trim() ? [[name, search[name]]] : [])));
  const set = (changed: FilterValues): void =>
    void navigate({ to: ".", search: (current) => ({ ...current, ...changed }), replace: true, resetScroll: false });
  return {
    values,
    isSet: Object.keys(values).length > 0,
    set,
    clear: () => set(Object.fromEntries(names.map((name) => [name, undefined]))),
  };
}

interface TextProps extends Pick<ComponentProps<typeof Input>, "label" | "hideLabel" | "placeholder"> {
  filters: Filters;
  name: Name;
  /** The address's form of what was typed. Undefined if it cannot be read. */
  toAddress?(typed: string): string | undefined;
  toField?(inAddress: string): string;
}

export function TextFilter({ filters, name, toAddress, toField, ...input }: TextProps): ReactNode {
  const { apply, ...typing } = useTypedFilter(filters, name, toAddress, toField);
  return <Input {...input} {...typing} type="search" onKeyDown={({ key }) => key === "Enter" && apply()} />;
}

/** Applies once typing pauses, or the field is left. */
export function useTypedFilter(
  filters: Filters,
  name: Name,
  toAddress: TextProps["toAddress"] = String,
  toField: TextProps["toField"] = String,
): { value: string; onChange(typed: string): void; onBlur(): void; apply(): void } {
  const applied = filters.values[name] ?? "";
  const [typed, setTyped] = useState<string>();
  function apply({ isFinal }: { isFinal: boolean }): void {
    const text = typed?.trim();
    // What cannot be read is applied too in the end. The API then says why, and no replay runs without it.
    const value = text && (toAddress(text) ?? (isFinal ? text : undefined));
    if (value !== undefined && value !== applied) filters.set({ [name]: value });
  }
  const applyLatest = useEffectEvent(apply);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => applyLatest({ isFinal: false }), 350);
    return () => clearTimeout(timer);
  }, [typed]);

  function leave(): void {
    apply({ isFinal: true });
    setTyped(undefined);
  }
  return { value: typed ?? toField(applied), onChange: setTyped, onBlur: leave, apply: () => apply({ isFinal: true }) };
}

export function SourceFilter({ filters, hideLabel = true }: { filters: Filters; hideLabel?: boolean }): ReactNode {
  return (
    <Picker
      kind="source"
      label="Source"
      hideLabel={hideLabel}
      blank="All sources"
      value={filters.values.source_id ?? ""}
      onChange={(id) => filters.set({ source_id: id })}
    />
  );
}

/** Text, because a browser's own date and time field gives no value at all until every part of it is filled. */
export function TimeFilter({ filters, name }: { filters: Filters; name: "from" | "to" }): ReactNode {
  const [label, end] = name === "from" ? (["From", "start"] as const) : (["To", "end"] as const);
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-1">
      <TextFilter
        {...{ filters, name, label }}
        placeholder="YYYY-MM-DD hh:mm"
        toAddress={(typed) => timeForAddress(typed, end)}
        toField={(inAddress) => timeForField(inAddress, end)}
      />
      <span className="relative rounded-md p-2 text-muted outline-accent hover:bg-sunken has-focus-visible:outline-2">
        <CalendarDays />
        <input
          type="date"
          aria-label={`Pick the ${name === "from" ? "first" : "last"} day`}
          className="absolute inset-0 w-full cursor-pointer opacity-0"
          value=""
          onClick={({ currentTarget }) => currentTarget.showPicker()}
          onChange={({ target }) => filters.set({ [name]: timeForAddress(target.value, end) })}
        />
      </span>
    </div>
  );
}
