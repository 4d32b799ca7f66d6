import { Fragment, type ReactNode, useState } from "react";
import { matchesType } from "../../../../functions/core/message/type-pattern.ts";
import type { Binding } from "../../api/draft.ts";
import type { EventType } from "../../api/types.ts";
import { Samples } from "../../request/event-types.tsx";
import { readWords } from "../../text/typed.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { ChangedByOthers, GroupProblem } from "../../ui/field-notes.tsx";
import { SearchedList } from "../../ui/searched-list.tsx";

/** `invoice.*` for `invoice.paid`. */
function familyOf(name: string): string {
  return name.replace(/(?<=[./:]).*/, "*");
}

interface ChoiceProps extends Binding {
  sourceId: string;
  /** Of all the source's types. Their descriptions and examples are read a page at a time. */
  names: string[];
}

/** `value` holds one name or pattern on each line. A family of several types can be chosen whole. */
export function TypeChoice({ name, value, onChange, sourceId, names }: ChoiceProps): ReactNode {
  const chosen = readWords(value) ?? [];
  const families = Map.groupBy(names, familyOf);
  const isOffered = (pattern: string): boolean => (families.get(pattern)?.length ?? 0) > 1;
  // Such patterns can be set through the API. They stay on screen after they are unticked.
  const [others] = useState(() => chosen.filter((each) => each.endsWith("*") && !isOffered(each)));

  const box = (pattern: string, about: ReactNode): ReactNode => {
    const isCovered = chosen.some((each) => each !== pattern && each.endsWith("*") && matchesType(each, pattern));
    const rest = chosen.filter((each) => !matchesType(pattern, each));
    return (
      <Checkbox
        isChecked={isCovered || chosen.includes(pattern)}
        disabled={isCovered}
        onChange={(isChecked) => onChange((isChecked ? [...rest, pattern] : rest).join("\n"))}
        about={about}
      >
        {pattern}
      </Checkbox>
    );
  };
  const whole = (pattern: string): ReactNode => (
    <li key={pattern} className="flex bg-page px-3 py-2">
      {box(pattern, "Every type that starts like this, also those added later.")}
    </li>
  );

  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="sr-only">Event types</legend>
      <SearchedList<EventType>
        name="event_types"
        label="Find an event type"
        filter={{ source_id: sourceId }}
        empty={null}
      >
        {(shown) => (
          <ul className="divide-y overflow-hidden rounded-md border">
            {others.map(whole)}
            {[...Map.groupBy(shown, (type) => familyOf(type.name))].map(([family, members]) => (
              <Fragment key={family}>
                {isOffered(family) && whole(family)}
                {members.map((type) => (
                  <TypeRow key={type.name} type={type} isInFamily={isOffered(family)}>
                    {box(type.name, type.description)}
                  </TypeRow>
                ))}
              </Fragment>
            ))}
          </ul>
        )}
      </SearchedList>
      <GroupProblem name={name} />
      <ChangedByOthers name={name} />
    </fieldset>
  );
}

function TypeRow({
  type,
  isInFamily,
  children,
}: {
  type: EventType;
  isInFamily: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <li className={`space-y-2 py-2 pr-2 ${isInFamily ? "pl-7" : "pl-3"}`}>
      <div className="flex items-start gap-2 *:[button]:-my-1.5">
        {children}
        {type.example_json && (
          <Button
            kind="quiet"
            aria-label={`Example of ${type.name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Example
          </Button>
        )}
      </div>
      {isOpen && <Samples type={{ ...type, schema_json: null }} />}
    </li>
  );
}
