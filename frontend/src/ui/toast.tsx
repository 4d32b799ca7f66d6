import { type ReactNode, useEffect, useState } from "react";
import { Button } from "./button.tsx";
import { CircleAlert, CircleCheck, X } from "./icons.ts";

interface Toast {
  text: string;
  isFailure?: boolean;
}

let show: (toast: Toast) => void = () => {};

export function toast(text: string): void {
  show({ text });
}

export function toastFailure(error: Error): void {
  show({ text: error.message, isFailure: true });
}

/** One message at a time. A failure stays until it is dismissed or replaced. */
export function Toasts(): ReactNode {
  const [current, setCurrent] = useState<Toast>();
  useEffect(() => {
    show = setCurrent;
    if (!current || current.isFailure) return;
    const timer = setTimeout(() => setCurrent(undefined), 5000);
    return () => clearTimeout(timer);
  }, [current]);

  return (
    <div role="status" className="pointer-events-none fixed inset-x-4 bottom-4 z-50 flex justify-center">
      {current && (
        <div className="panel wrap-anywhere pointer-events-auto flex max-w-lg items-center gap-2.5 py-1.5 pr-1.5 pl-3.5 shadow-lg">
          {current.isFailure ? <CircleAlert className="text-bad" /> : <CircleCheck className="text-good" />}
          {current.text}
          <Button kind="quiet" aria-label="Dismiss" onClick={() => setCurrent(undefined)}>
            <X />
          </Button>
        </div>
      )}
    </div>
  );
}
