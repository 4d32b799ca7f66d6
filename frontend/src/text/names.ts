import { comparableName } from "../../../functions/core/team/names.ts";

export function connectionName(named: Record<"name" | "source_name" | "destination_name", string | null>): string {
  return named.name ?? `${named.source_name ?? "Deleted source"} → ${named.destination_name ?? "Deleted destination"}`;
}

/** Part of the id tells one deleted record from another. A connection's id ends in its source's, which others share. */
export function deletedName(kind: string, id: string): string {
  return `Deleted ${kind} (…${kind === "connection" ? `${id.slice(14, 20)}…` : id.slice(-6)})`;
}

/** Adds the end of its id to each name that reads like another in the list. */
export function toldApart<Named extends { id: string; name: string }>(records: Named[]): Named[] {
  const byName = Map.groupBy(records, ({ name }) => comparableName(name));
  return records.map((record) => {
    const isAlone = byName.get(comparableName(record.name))?.length === 1;
    return isAlone ? record : { ...record, name: `${record.name} (…${record.id.slice(-6)})` };
  });
}
