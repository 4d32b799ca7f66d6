import { type ReactNode, useEffect, useEffectEvent, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { Button } from "./button.tsx";

export interface DialogProps {
  title: string;
  close(): void;
  isWide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, close, isWide, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it before it leaves the page hands the focus back to what opened it.
    return () => dialog?.close();
  }, []);

  // The browser's own handling of Escape closes a dialog at the second press, whatever the page says.
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isOnTop = [...document.querySelectorAll("dialog")].at(-1) === ref.current;
    if (event.key !== "Escape" || event.isComposing || event.defaultPrevented || !isOnTop) return;
    event.preventDefault();
    close();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);

  // Drawn at the end of the body, because the button that opens it may be inside a form or a table cell.
  return createPortal(
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      closedby="none"
      className={`panel wrap-anywhere mx-auto mt-[10dvh] max-h-[85dvh] w-[calc(100%-2rem)] p-5 text-ink shadow-2xl backdrop:bg-[#0b0d1299] ${isWide ? "max-w-2xl" : "max-w-md"}`}
    >
      <h2 id={titleId} className="mb-3 font-semibold text-base">
        {title}
      </h2>
      <div className="space-y-4">{children}</div>
    </dialog>,
    document.body,
  );
}

export function DialogEnd({ close, children }: { close(): void; children?: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap justify-end gap-2">
      <Button onClick={close}>Close</Button>
      {children}
    </div>
  );
}
