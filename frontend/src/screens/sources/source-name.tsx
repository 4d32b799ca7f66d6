import { type ReactNode, useEffect } from "react";
import { useSources } from "../../api/reads.ts";

/** An id that the list lacks is either of a deleted source, or of one made since the list was read. */
export function SourceName({ id }: { id: string }): ReactNode {
  const { data, isFetching, refetch } = useSources({ isPassive: true });
  const name = data?.find((source) => source.id === id)?.name;
  const isUnlisted = data !== undefined && name === undefined;
  useEffect(() => {
    if (isUnlisted) void refetch({ cancelRefetch: false });
  }, [isUnlisted, refetch]);
  return name ?? (isUnlisted && !isFetching ? "Deleted source" : "…");
}
