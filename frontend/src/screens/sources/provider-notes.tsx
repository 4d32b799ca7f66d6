import type { ReactNode } from "react";
import type { Provider } from "../../api/types.ts";
import { Notice } from "../../ui/notice.tsx";

export function ProviderNotes({ provider }: { provider?: Provider }): ReactNode {
  if (!provider?.notes.length) return null;
  return (
    <Notice tone="neutral" title="Good to know about this sender">
      {provider.notes.map((note) => (
        <p key={note} className="mt-1">
          {note}
        </p>
      ))}
    </Notice>
  );
}
