import { type ReactNode, useState } from "react";
import { FormDialog } from "./dialog.tsx";
import { Input } from "./fields.tsx";

interface NameProps {
  title: string;
  submit: string;
  initial?: string;
  run(name: string): Promise<unknown>;
  close(): void;
}

export function NameDialog({ initial = "", run, ...dialog }: NameProps): ReactNode {
  const [name, setName] = useState(initial);
  return (
    <FormDialog {...dialog} run={() => run(name)}>
      <Input name="name" label="Name" value={name} onChange={setName} />
    </FormDialog>
  );
}
