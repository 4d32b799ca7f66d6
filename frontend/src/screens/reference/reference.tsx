import { Link, useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useApi } from "../../api/context.ts";
import { useScoped } from "../../api/reads.ts";
import { ApiExample } from "../../request/api-example.tsx";
import { buttonStyle } from "../../ui/button.tsx";
import { Input } from "../../ui/fields.tsx";
import { Page } from "../../ui/page.tsx";
import { Section } from "../../ui/section.tsx";
import { Loaded } from "../../ui/states.tsx";
import { EntryRow } from "./entry.tsx";
import type { OpenApi } from "./openapi.ts";
import { Anchors, Prose } from "./prose.tsx";
import { search, topicsOf } from "./topics.ts";

export function Reference(): ReactNode {
  const api = useApi();
  const hash = useLocation({ select: (location) => location.hash });
  return (
    <Page
      title="API reference"
      about={
        <>
          Every path below is under <code>/api/v1</code>.
        </>
      }
      isNarrow
      actions={
        <a href="/api/v1/openapi.json" className={buttonStyle()}>
          openapi.json
        </a>
      }
    >
      <Loaded query={useScoped(["openapi"], (signal) => api.read<OpenApi>("/openapi.json", {}, signal), {})}>
        {(openApi) => <Contents openApi={openApi} target={hash} />}
      </Loaded>
    </Page>
  );
}

/** `target` is the anchor in the address. Its entry is opened and scrolled to. */
function Contents({ openApi, target }: { openApi: OpenApi; target: string }): ReactNode {
  const topics = useMemo(() => topicsOf(openApi), [openApi]);
  const anchors = new Map(
    topics.flatMap(({ entries }) =>
      entries.map(({ id, kind, name }) => [kind === "RECORD" ? name : `${kind} ${name}`, id]),
    ),
  );
  // Following a link ends a search, which could hide what the link leads to.
  const [typed, setTyped] = useState({ text: "", target });
  const text = typed.target === target ? typed.text : "";
  const shown = search(topics, text);

  useEffect(() => {
    document.getElementById(target)?.scrollIntoView();
  }, [target]);

  return (
    <Anchors value={anchors}>
      <div className="panel space-y-3 p-4">
        <Prose text={openApi.info.description} />
        <ApiExample route="/events" />
        <nav aria-label="Topics" className="flex flex-wrap gap-x-4 gap-y-1">
          {topics.map(({ id, title }) => (
            <Link key={id} to="/reference" hash={id} activeOptions={{ includeHash: true }} className="link">
              {title}
            </Link>
          ))}
        </nav>
      </div>
      <div className="max-w-xs">
        <Input
          type="search"
          label="Find a call"
          hideLabel
          placeholder="Find a call, a field or a value"
          value={text}
          onChange={(text) => setTyped({ text, target })}
        />
      </div>
      {shown.length === 0 && <p className="text-muted">Nothing matches.</p>}
      {shown.map(({ id, title, about, entries }) => (
        <div key={id} id={id} className="scroll-mt-16">
          <Section title={title}>
            {about && <Prose text={about} />}
            <div className="panel divide-y overflow-hidden empty:hidden">
              {entries.map((entry) => (
                // The key changes when it becomes the target, so that it starts again, open.
                <EntryRow key={`${entry.id} ${entry.id === target}`} entry={entry} startsOpen={entry.id === target} />
              ))}
            </div>
          </Section>
        </div>
      ))}
    </Anchors>
  );
}
