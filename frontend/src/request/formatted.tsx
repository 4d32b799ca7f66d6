/**
 * JSON in colours. An element for each of 100,000 tokens takes the browser seconds, so the tokens are cut into chunks,
 * and a chunk stays plain text until it is scrolled into view. All of the text can be searched and selected throughout.
 */
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import type { Token } from "../text/json.ts";
import { type Field, fieldAt, isField } from "../text/json-field.ts";
import { moveFocus } from "../ui/roving-focus.ts";

/** About 150 lines. */
const CHUNK_TOKENS = 750;

/** With `onPick`, each field is a button. They are one stop for Tab, and arrow keys move among them. */
export function Formatted({ tokens, onPick }: { tokens: Token[]; onPick?(field: Field): void }): ReactNode {
  const [isAllColoured, setAllColoured] = useState(false);
  const first = tokens.findIndex((_, index) => isField(tokens, index));

  function onKeyDown(event: KeyboardEvent<HTMLButtonElement>): void {
    // The field that the key leads to may be in a chunk that has no buttons yet.
    if (["ArrowUp", "ArrowDown", "End"].includes(event.key)) flushSync(() => setAllColoured(true));
    moveFocus(event, "ArrowUp", "ArrowDown");
  }

  function coloured({ text, kind }: Token, index: number): ReactNode {
    if (!kind) return text;
    if (!onPick || !isField(tokens, index)) {
      return (
        <span key={index} className={`tok-${kind}`}>
          {text}
        </span>
      );
    }
    return (
      <button
        key={index}
        type="button"
        aria-haspopup="dialog"
        tabIndex={index === first ? 0 : -1}
        className={`tok-${kind} select-text rounded-sm underline-offset-2 hover:underline`}
        onClick={() => onPick(fieldAt(tokens, index))}
        onKeyDown={onKeyDown}
      >
        {text}
      </button>
    );
  }

  const starts = Array.from({ length: Math.ceil(tokens.length / CHUNK_TOKENS) }, (_, chunk) => chunk * CHUNK_TOKENS);
  return starts.map((start) => (
    <Chunk
      key={start}
      tokens={tokens.slice(start, start + CHUNK_TOKENS)}
      isColoured={start === 0 || isAllColoured}
      coloured={(token, index) => coloured(token, start + index)}
    />
  ));
}

interface ChunkProps {
  tokens: Token[];
  /** Whether or not it has been in view. */
  isColoured: boolean;
  coloured(token: Token, index: number): ReactNode;
}

function Chunk({ tokens, isColoured, coloured }: ChunkProps): ReactNode {
  const [wasInView, setWasInView] = useState(false);
  if (isColoured || wasInView) return tokens.map(coloured);

  function watch(element: HTMLElement): () => void {
    const observer = new IntersectionObserver((changes) => {
      if (changes.some(({ isIntersecting }) => isIntersecting)) setWasInView(true);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }
  return <span ref={watch}>{tokens.map(({ text }) => text).join("")}</span>;
}
