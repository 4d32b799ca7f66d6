import type { UseQueryResult } from "@tanstack/react-query";
import { useId, useState } from "react";
import { merge } from "../text/merge.ts";
import type { Version } from "./client.ts";
import { useApi } from "./context.ts";
import { type Draft, draftOf, type Texts, touched } from "./draft.ts";
import { hasStatus } from "./errors.ts";
import { useScoped } from "./reads.ts";
import type { WriteMethod } from "./routes.ts";

/** Reads the record that a form starts from, with its ETag. It bypasses the cache, whose copy may be out of date. */
export function useFresh<Item>(route: string, name: string): UseQueryResult<Version<Item>> {
  const api = useApi();
  return useScoped(["fresh", route, useId()], (signal) => api.version<Item>(route, name, signal), { keptFor: 0 });
}

export interface Edit<Item, Values> extends Draft<Values> {
  /** The record that `initial` shows. */
  saved: Item;
  /**
   * If the record has changed meanwhile, this saves nothing: it merges that change into the form, and throws.
   * `over` is a later version that the person has been told of, and has agreed to replace.
   */
  save(body: object | string, over?: Version<Item>): Promise<Item>;
}

export interface EditOptions<Item, Values> {
  valuesOf(record: Item): Values;
  /** The fields that hold one entry on each line. Two people's changes to different lines are both kept. */
  lists?: readonly (keyof Values & string)[];
  method?: WriteMethod;
}

/** A draft of a saved record. Until something is typed, it follows `latest`. */
export function useEdit<Item, Values extends Texts<Values>>(
  latest: Version<Item>,
  { valuesOf, lists, method = "PATCH" }: EditOptions<Item, Values>,
): Edit<Item, Values> {
  type State = { base: Version<Item> } & Pick<Draft<Values>, "values" | "othersChanges">;
  const api = useApi();
  const untouched = (base: Version<Item>): State => ({ base, values: valuesOf(base.record) });
  const [{ base, values, othersChanges }, setState] = useState(() => untouched(latest));
  const draft = draftOf(valuesOf(base.record), values, (changed) =>
    setState((state) => ({ ...state, values: { ...state.values, ...changed } })),
  );

  const [seen, setSeen] = useState(latest.etag);
  if (seen !== latest.etag) {
    setSeen(latest.etag);
    if (!draft.isDirty) setState(untouched(latest));
  }

  async function catchUp(conflict: Error): Promise<Version<Item>> {
    const current = await api.version<Item>(base.route, base.name);
    const theirs = valuesOf(current.record);
    // The stored record already has what was typed, most often because the reply to an earlier save was lost.
    if (touched(theirs, merge(draft.initial, values, theirs, lists).values as Values).length === 0) return current;
    setState((state) => {
      const merged = merge(draft.initial, state.values, theirs, lists);
      return { base: current, values: merged.values as Values, othersChanges: merged.changes };
    });
    throw conflict;
  }

  async function save(body: object | string, over = base): Promise<Item> {
    const stored = await api.save<Item>(method, over, body).catch((error) => {
      if (hasStatus(error, 412)) return catchUp(error);
      throw error;
    });
    setState(untouched(stored));
    return stored.record;
  }

  return { ...draft, othersChanges, saved: base.record, save };
}
