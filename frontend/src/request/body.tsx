import { type ReactNode, useMemo, useState } from "react";
import { REDACTED } from "../../../functions/core/message/headers.ts";
import type { BodyView } from "../api/types.ts";
import { formatJson, isJson, type Token } from "../text/json.ts";
import type { Field } from "../text/json-field.ts";
import { Button } from "../ui/button.tsx";
import { Segments } from "../ui/choices.tsx";
import { Caption, Code } from "../ui/code.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Download } from "../ui/icons.ts";
import { Notice } from "../ui/notice.tsx";
import { useWorkspace } from "../workspace/workspace.ts";
import { Formatted } from "./formatted.tsx";

/** A browser draws no more than this without stalling. The download always has everything. */
const MAX_SHOWN = 300_000;
const MAX_FORMATTED_TOKENS = 120_000;

const VIEWS = [
  ["formatted", "Formatted"],
  ["raw", "Raw"],
] as const;

interface BodyProps {
  label: string;
  text?: string | null;
  base64?: string;
  /** Shown in place of the bytes, which the download still gives. */
  decoded?: BodyView;
  note?: string;
  onPick?(field: Field): void;
  /** Of the download, without an extension. */
  fileName: string;
  isTall?: boolean;
}

/** Whether the API has put a placeholder where this body would be. */
export function useIsHidden(text: string | null | undefined): boolean {
  return !useWorkspace().canEdit && text === REDACTED;
}

export function Body(body: BodyProps): ReactNode {
  if (!useIsHidden(body.text)) return <VisibleBody {...body} />;
  return (
    <Caption title={body.label}>
      <Notice tone="neutral" title="Only editors can see this">
        It may hold what a provider's API or a bot answered, and either can repeat the credentials that it was sent.
      </Notice>
    </Caption>
  );
}

export function VisibleBody({
  label,
  text: sent,
  base64,
  decoded,
  note,
  onPick,
  fileName,
  isTall,
}: BodyProps): ReactNode {
  const [view, setView] = useState("formatted");
  const text = (decoded?.truncated ? (sent ?? decoded.text) : decoded?.text) ?? sent;
  const isCut = !sent && decoded?.truncated;
  const json = decoded?.fields ?? text;
  const tokens = useMemo(() => tokensOf(json), [json]);
  const formatted = useMemo(() => tokens && <Formatted tokens={tokens} onPick={onPick} />, [tokens, onPick]);
  const canPick = onPick && view === "formatted" && tokens;
  const notes = [
    note,
    canPick && "Click a field's name to filter or route by it. Arrow keys move between fields.",
    (isCut || (text && text.length > MAX_SHOWN)) && "This is only its start. Download it to see all.",
  ].filter(Boolean);
  const download = (): void => {
    const bytes = base64 ? Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) : (sent ?? "");
    save(bytes, `${fileName}.${base64 ? "bin" : isJson(sent ?? "") ? "json" : "txt"}`);
  };

  return (
    <div className="min-w-0 space-y-1">
      <div className="flex min-h-6 items-center gap-1">
        <p className="grow font-medium text-muted text-xs">{label}</p>
        {formatted && <Segments label={`${label} view`} value={view} onChange={setView} options={VIEWS} />}
        {text && !isCut && <CopyButton text={text} label={`Copy ${label.toLowerCase()}`} />}
        {text && (sent || base64) && (
          <Button kind="quiet" aria-label={`Download ${label.toLowerCase()}`} title="Download" onClick={download}>
            <Download />
          </Button>
        )}
      </div>
      {text ? (
        <Code label={label} isTall={isTall} keepsLines={view === "formatted" && Boolean(formatted)}>
          {(view === "formatted" && formatted) || text.slice(0, MAX_SHOWN)}
        </Code>
      ) : (
        <div className="flex flex-wrap items-center justify-between gap-2 rounded-md border bg-page p-3">
          <p className="text-muted">{base64 ? "It is binary, or too large to show as text." : "Empty."}</p>
          {base64 && (
            <Button onClick={download}>
              <Download />
              Download
            </Button>
          )}
        </div>
      )}
      {text && notes.length > 0 && <p className="text-muted text-xs">{notes.join(" ")}</p>}
    </div>
  );
}

function tokensOf(json: string | null | undefined): Token[] | undefined {
  const tokens = json && json.length <= MAX_SHOWN ? formatJson(json) : undefined;
  return tokens && tokens.length <= MAX_FORMATTED_TOKENS ? tokens : undefined;
}

/** Never under the sender's own type: a browser must not run what a stranger posted. */
function save(content: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
