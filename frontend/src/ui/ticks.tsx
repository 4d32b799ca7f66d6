import { type ReactNode, useState } from "react";
import { count } from "../text/units.ts";
import { Button } from "./button.tsx";
import type { Column } from "./table.tsx";

export interface Ticks {
  /** A row stays ticked when a live list pushes it off the page. */
  ids: string[];
  set(ids: string[], isTicked: boolean): void;
  clear(): void;
}

/** The ticked rows of a list. Other filters make another list, which starts with none. */
export function useTicks(filters: object): Ticks {
  const list = JSON.stringify(filters);
  const [ticked, setTicked] = useState({ list, ids: [] as string[] });
  if (ticked.list !== list) setTicked({ list, ids: [] });
  const { ids } = ticked;
  return {
    ids,
    set: (some, isTicked) =>
      setTicked({ list, ids: isTicked ? [...new Set([...ids, ...some])] : ids.filter((id) => !some.includes(id)) }),
    clear: () => setTicked({ list, ids: [] }),
  };
}

/** No column without `ticks`, as for a viewer. */
export function tickColumn<Row extends { id: string }>(ticks: Ticks | undefined, rows: Row[]): Column<Row>[] {
  if (!ticks) return [];
  const box = (label: string, ids: string[]): ReactNode => (
    // Above the link that covers the row, with a margin for a click that just misses.
    <label className="relative z-10 -m-2 flex w-fit cursor-pointer p-2">
      <input
        type="checkbox"
        aria-label={label}
        className="size-4 accent-brand"
        checked={ids.every((id) => ticks.ids.includes(id))}
        onChange={({ target }) => ticks.set(ids, target.checked)}
      />
    </label>
  );
  const all = rows.map(({ id }) => id);
  return [{ header: "Ticked", heading: box("Tick all rows", all), cell: ({ id }) => box(`Tick ${id}`, [id]) }];
}

/** Sticks to the bottom of the window. Above the table, it would push the rows down as soon as one was ticked. */
export function TickedBar({ ticks, noun, children }: { ticks: Ticks; noun: string; children: ReactNode }): ReactNode {
  if (ticks.ids.length === 0) return null;
  return (
    <section
      aria-label="Ticked rows"
      className="panel sticky bottom-3 z-20 flex flex-wrap items-center gap-2 px-4 py-2 shadow-lg"
    >
      <p className="grow font-medium">{count(ticks.ids.length, noun)} ticked</p>
      {children}
      <Button kind="quiet" onClick={ticks.clear}>
        Untick
      </Button>
    </section>
  );
}
