import type { ReactNode } from "react";
import type { EventType } from "../api/types.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { VisibleBody } from "./body.tsx";

interface ListProps {
  types: EventType[];
  actions?(type: EventType): ReactNode;
}

/** Part of a catalogue, as both its editors and its tenants read it. */
export function EventTypeList({ types, actions }: ListProps): ReactNode {
  return (
    <ul className="panel divide-y overflow-hidden">
      {types.map((type) => (
        <li key={type.name} className="relative">
          <Disclosure
            summary={
              <span className={`wrap-anywhere min-w-0 ${actions ? "pr-20" : ""}`}>
                <span className="block font-medium">{type.name}</span>
                <span className="block whitespace-pre-line text-muted">{type.description}</span>
              </span>
            }
          >
            <Samples type={type} />
          </Disclosure>
          {actions && <div className="absolute top-1 right-2 flex">{actions(type)}</div>}
        </li>
      ))}
    </ul>
  );
}

export function Samples({ type: { name, example_json, schema_json } }: { type: EventType }): ReactNode {
  if (!example_json && !schema_json) return <p className="text-muted">It has no example yet.</p>;
  return (
    <div className="grid gap-3 md:auto-cols-fr md:grid-flow-col">
      {example_json && <VisibleBody label="Example data" text={example_json} fileName={name} />}
      {schema_json && <VisibleBody label="Schema" text={schema_json} fileName={`${name}.schema`} />}
    </div>
  );
}
