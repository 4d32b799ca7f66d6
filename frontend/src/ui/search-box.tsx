import { type ReactNode, useState } from "react";
import { useDebounced } from "./debounced.ts";
import { Input } from "./fields.tsx";

export interface SearchBox {
  /** What to search for. It follows the typing once that pauses. */
  text: string;
  /** It has been typed in, so it must not vanish from under the cursor. */
  isUsed: boolean;
  box: ReactNode;
}

export function useSearchBox(label: string): SearchBox {
  const [typed, setTyped] = useState<string>();
  const text = useDebounced(typed?.trim() ?? "");
  return {
    text,
    isUsed: typed !== undefined,
    box: (
      <Input
        type="search"
        label={label}
        hideLabel
        placeholder={label}
        value={typed ?? ""}
        onChange={setTyped}
        // Enter would submit the form around a picker.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
    ),
  };
}
