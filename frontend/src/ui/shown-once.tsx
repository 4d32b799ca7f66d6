import type { ReactNode } from "react";
import { Copyable } from "./copy.tsx";
import { Dialog, DialogEnd } from "./dialog.tsx";

interface OnceProps {
  what: string;
  text: string;
  close(): void;
  children: ReactNode;
}

/** For a key or a link of which only a digest is stored. */
export function ShownOnce({ what, text, close, children }: OnceProps): ReactNode {
  return (
    <Dialog title={`Your ${what}`} close={close} isWide>
      <p className="text-muted">It is shown only this once. {children}</p>
      <Copyable text={text} what={what} />
      <DialogEnd close={close} />
    </Dialog>
  );
}
