import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useAction } from "../api/action.ts";
import { Button } from "./button.tsx";
import { Dialog, DialogEnd, type DialogProps } from "./dialog.tsx";
import type { AnyDraft } from "./field-notes.tsx";
import { Form } from "./form.tsx";
import { mayDiscard } from "./leaving.ts";
import { Loaded } from "./states.tsx";
import { toast } from "./toast.tsx";

interface FormDialogProps extends DialogProps {
  submit: string;
  isDangerous?: boolean;
  isWaiting?: boolean;
  draft?: AnyDraft;
  run(): Promise<unknown>;
  done?: string;
  /** The caller replaces it with the result, such as a key that is shown once. */
  staysOpen?: boolean;
}

/** Once it has been sent it cannot be closed, because closing would not stop it. */
export function FormDialog({
  submit,
  isDangerous,
  isWaiting,
  draft,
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
  async function cancel(): Promise<void> {
    if (!action.isRunning() && (await mayDiscard(draft?.isDirty))) dialog.close();
  }
  return (
    <Dialog {...dialog} close={cancel}>
      <Form {...{ action, draft, submit, isDangerous, isWaiting }} beside={<Button onClick={cancel}>Cancel</Button>}>
        {children}
      </Form>
    </Dialog>
  );
}

interface LoadedProps<Data> extends Pick<DialogProps, "title" | "close"> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** A dialog with a spinner, which gives way to the dialog that `children` draws once `query` has its data. */
export function LoadedDialog<Data>({ query, children, ...dialog }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return (
    <Dialog {...dialog}>
      <Loaded query={query}>{children}</Loaded>
      <DialogEnd close={dialog.close} />
    </Dialog>
  );
}
