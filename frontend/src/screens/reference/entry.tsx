import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { Caption } from "../../ui/code.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Prose } from "./prose.tsx";
import type { Entry } from "./topics.ts";

const TONES: Record<string, Tone> = { GET: "info", POST: "good", PATCH: "warn", PUT: "warn", DELETE: "bad" };

export function EntryRow({ entry, startsOpen }: { entry: Entry; startsOpen: boolean }): ReactNode {
  const { id, kind, name, summary, about, tables } = entry;
  const heading = (
    <>
      <span className="flex w-20 shrink-0">
        <Badge tone={TONES[kind]}>{kind}</Badge>
      </span>
      <code className="wrap-anywhere font-medium">{name}</code>
      <span className="text-muted">{summary}</span>
    </>
  );
  return (
    <div id={id} className="scroll-mt-16">
      <Disclosure summary={heading} startsOpen={startsOpen}>
        {about && <Prose text={about} />}
        {tables.map((table) => table.fields.length > 0 && <Fields key={table.title} {...table} />)}
        <Link to="/reference" hash={id} className="link inline-block">
          Link to {name}
        </Link>
      </Disclosure>
    </div>
  );
}

function Fields({ title, fields }: Entry["tables"][number]): ReactNode {
  return (
    <Caption title={title}>
      <dl className="wrap-anywhere divide-y rounded-md border">
        {fields.map(({ name, type, limits, isRequired, description }) => (
          <div key={name} className="grid gap-x-4 gap-y-1 px-3 py-2 md:grid-cols-[16rem_1fr]">
            <dt>
              <code className="font-medium">{name}</code> {isRequired && <Badge tone="warn">required</Badge>}
              <span className="block text-muted text-xs">{[type, ...limits].join(", ")}</span>
            </dt>
            <dd>{description && <Prose text={description} />}</dd>
          </div>
        ))}
      </dl>
    </Caption>
  );
}
