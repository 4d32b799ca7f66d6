import type { Item } from "./item.ts";
import type { Scope } from "./scope.ts";

/**
 * Exists while a project is being pruned. The pruner writes it before it reads any delivery, and whoever reopens
 * a delivery reads it after writing, so at least one of the two sees the other.
 */
export interface PruningMark extends Item {
  kind: "pruning";
  /** Events that arrived before this may be removed at any moment. */
  before: number;
}

export function pruningMark(scope: Scope): Promise<PruningMark | undefined> {
  return scope.table.get<PruningMark>(scope.key("pruning"));
}
