import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { Check, Copy, Eye, EyeOff } from "./icons.ts";
import { toastFailure } from "./toast.tsx";

/** A `text` that is slow to make can be a function, which is called only on a click. */
export function CopyButton({
  text,
  label,
  kind = "quiet",
}: { text: string | (() => string); label: string } & Pick<ButtonProps, "kind">): ReactNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === "string" ? text : text());
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toastFailure(new Error("The browser did not allow copying. Select the text and copy it yourself."));
    }
  }
  return (
    <Button kind={kind} aria-label={label} title={label} onClick={copy}>
      {isCopied ? <Check /> : <Copy />}
      {kind !== "quiet" && label}
      <span role="status" className="sr-only">
        {isCopied && "Copied"}
      </span>
    </Button>
  );
}

/** `what` completes "Copy …". A secret stays hidden until it is asked for. */
export function Copyable({ text, what, isSecret }: { text: string; what: string; isSecret?: boolean }): ReactNode {
  const [isHidden, setHidden] = useState(isSecret);
  return (
    <div className="flex items-center rounded-md border bg-page pl-2.5">
      <code className="min-w-0 grow select-all break-all py-1.5">{isHidden ? "•".repeat(24) : text}</code>
      {isSecret && (
        <Button
          kind="quiet"
          aria-label={`${isHidden ? "Reveal" : "Hide"} ${what}`}
          onClick={() => setHidden(!isHidden)}
        >
          {isHidden ? <Eye /> : <EyeOff />}
        </Button>
      )}
      <CopyButton text={text} label={`Copy ${what}`} />
    </div>
  );
}
