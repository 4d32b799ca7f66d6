import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { useAction } from "../api/action.ts";
import { Button } from "./button.tsx";
import { Form } from "./form.tsx";
import { toast } from "./toast.tsx";

interface DialogProps {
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
  // Outside its opener, which may be in a form or a table cell.
  return createPortal(
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      onClose={close}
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

interface FormDialogProps extends DialogProps {
  submit: string;
  isDangerous?: boolean;
  run(): Promise<unknown>;
  done?: string;
  /** The caller replaces it with the result, such as a key that is shown once. */
  staysOpen?: boolean;
}

export function FormDialog({
  submit,
  isDangerous,
  run,
  done,
  staysOpen,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const action = useAction(async () => {
    await run();
    if (done) toast(done);
    if (!staysOpen) dialog.close();
  });
  return (
    <Dialog {...dialog}>
      <Form
        action={action}
        submit={submit}
        isDangerous={isDangerous}
        beside={<Button onClick={dialog.close}>Cancel</Button>}
      >
        {children}
      </Form>
    </Dialog>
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
