import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { Input } from "./fields.tsx";

const STEP = 100;

/** A list of no more than this needs no search box. */
export const FEW_ITEMS = 8;

interface SearchableProps<Item> {
  label: string;
  items: Item[];
  /** How many to draw before "Show more" is pressed, if fewer than a hundred. */
  first?: number;
  textOf(item: NoInfer<Item>): string;
  children(shown: Item[]): ReactNode;
}

/** Keeps a long list usable: a box narrows it, and it is drawn a hundred at a time. */
export function Searchable<Item>({ label, items, first = STEP, textOf, children }: SearchableProps<Item>): ReactNode {
  const [text, setText] = useState("");
  const [extra, setExtra] = useState(0);
  const limit = Math.min(first, STEP) + extra;
  const wanted = text.trim().replace(/\s+/g, " ").toLowerCase();
  const matching = items.filter((item) => textOf(item).replace(/\s+/g, " ").toLowerCase().includes(wanted));
  return (
    <div className="space-y-3">
      {(items.length > FEW_ITEMS || text) && (
        <div className="max-w-xs">
          <Input type="search" label={label} hideLabel placeholder={label} value={text} onChange={setText} />
        </div>
      )}
      {wanted && matching.length === 0 ? (
        <p className="text-muted">Nothing matches.</p>
      ) : (
        children(matching.slice(0, limit))
      )}
      {matching.length > limit && (
        <Button onClick={() => setExtra(extra + STEP)}>Show more ({matching.length - limit} left)</Button>
      )}
    </div>
  );
}
