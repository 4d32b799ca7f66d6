import { javascript } from "@codemirror/lang-javascript";
import { syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";

const THEME = EditorView.theme({
  "&": { fontSize: "12px", maxHeight: "28rem", background: "var(--color-page)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "20px", fontVariantLigatures: "none" },
  ".cm-content, .cm-gutter": { minHeight: "9rem" },
  ".cm-gutters": { background: "var(--color-page)", color: "var(--color-muted)", border: "none" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "none" },
  ".cm-cursor": { borderColor: "var(--color-ink)" },
  ".cm-selectionBackground": { background: "var(--color-line) !important" },
  ".cm-tooltip, .cm-panels": { background: "var(--color-surface)", color: "var(--color-ink)" },
});

interface EditorProps {
  label: string;
  initial: string;
  onChange(code: string): void;
}

/** Tab is left to the browser, so the keyboard is never trapped here. */
export function Editor({ label, initial, onChange }: EditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [doc] = useState(initial);
  const report = useEffectEvent(onChange);
  useEffect(() => {
    const view = new EditorView({
      doc,
      parent: parent.current ?? undefined,
      extensions: [
        basicSetup,
        javascript(),
        syntaxHighlighting(classHighlighter),
        THEME,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && report(update.state.doc.toString())),
      ],
    });
    return () => view.destroy();
  }, [doc, label]);
  return (
    <div ref={parent} className="overflow-hidden rounded-md border border-edge outline-accent focus-within:outline-2" />
  );
}
