import { Link } from "@tanstack/react-router";
import { createContext, type ReactNode, use } from "react";

/** The anchor of each call and record, by the way in which a text names it: `GET /events`, `Rule`. */
export const Anchors = createContext(new Map<string, string>());

/** The Markdown that the API's descriptions use: paragraphs, lists, code and bold. All else is shown as text. */
export function Prose({ text }: { text: string }): ReactNode {
  const blocks = text.trim().split("\n\n");
  return (
    <div className="space-y-2">
      {blocks.map((block) =>
        block.startsWith("- ") ? (
          <ul key={block} className="list-disc space-y-1 pl-5">
            {block.split("\n").map((item) => (
              <li key={item}>
                <Spans text={item.slice(2)} />
              </li>
            ))}
          </ul>
        ) : (
          <p key={block}>
            <Spans text={block} />
          </p>
        ),
      )}
    </div>
  );
}

function Spans({ text }: { text: string }): ReactNode {
  const anchors = use(Anchors);
  return [...text.matchAll(/`([^`]+)`|\*\*([^*]+)\*\*|[^`*]+|./g)].map(({ 0: plain, 1: code, 2: bold, index }) => {
    if (bold)
      return (
        <b key={index} className="font-semibold">
          {bold}
        </b>
      );
    if (!code) return plain;
    const anchor = anchors.get(code);
    return (
      <code key={index} className="rounded bg-sunken px-1">
        {anchor ? (
          <Link to="/reference" hash={anchor} className="link">
            {code}
          </Link>
        ) : (
          code
        )}
      </code>
    );
  });
}
