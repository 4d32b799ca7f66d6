import type { ComponentProps, ReactNode } from "react";
import type { Query } from "../api/client.ts";
import { usePages } from "../api/pages.ts";
import { type Kind, nameOf, type Records, useName } from "../api/records.ts";
import { type Option, Select } from "./fields.tsx";
import { RecordName } from "./record-name.tsx";
import { useSearchBox } from "./search-box.tsx";

type PickerProps<K extends Kind> = Omit<ComponentProps<typeof Select>, "options"> & {
  kind: K;
  /** Narrows the list on the server. */
  filter?: Query;
  /** An option's text, if not the record's name. Undefined leaves the record out. */
  textOf?(record: Records[K]): string | undefined;
  /** In place of the hint, if there is nothing to choose from. */
  whenNone?: ReactNode;
};

/** Not an id. Choosing it reads the next page. */
const MORE = "(more)";

/** Chooses one of any number of records. Past one page of them, it gains a box that searches on the server. */
export function Picker<K extends Kind>({
  kind,
  filter,
  textOf = nameOf,
  whenNone,
  hint,
  onChange,
  ...select
}: PickerProps<K>): ReactNode {
  const search = useSearchBox(`Find a ${kind}`);
  const { items, error, hasMore, isSearching, more } = usePages<Records[K]>(`${kind}s`, { ...filter, q: search.text });
  const options = items.flatMap((record): Option[] => {
    const text = textOf(record);
    return text === undefined ? [] : [[record.id, text]];
  });
  const isUnlisted = select.value !== "" && !options.some(([id]) => id === select.value);
  // Read alongside the list, so that a choice from beyond its first page costs no further round intent.
  const chosenName = useName(kind, select.value);

  function note(): ReactNode {
    if (error) return error.message;
    if (!search.text) return (!isSearching && !hasMore && options.length === 0 && whenNone) || hint;
    return isSearching ? "Searching…" : `${options.length}${hasMore ? " or more" : ""} found.`;
  }
  return (
    <Select
      {...select}
      options={[
        ...(isUnlisted ? [[select.value, chosenName] as Option] : []),
        ...options,
        ...(hasMore ? [[MORE, "Show more…"] as Option] : []),
      ]}
      onChange={(id) => (id === MORE ? more() : onChange(id))}
      describe={(id) => id && <RecordName kind={kind} id={id} />}
      hint={note()}
      beside={(hasMore || search.isUsed) && !select.disabled && search.box}
    />
  );
}
