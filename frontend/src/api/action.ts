import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { cache } from "./cache.ts";

export type Action<Result = unknown, Input = void> = UseMutationResult<Result, Error, Input>;

/** A write. Afterwards everything on screen is read again, so no screen has to know what its write affects. */
export function useAction<Result, Input = void>(run: (input: Input) => Promise<Result>): Action<Result, Input> {
  return useMutation({ mutationFn: run, onSuccess: () => void cache.invalidateQueries() });
}

/** The fields that differ. Sending only these keeps a colleague's edit, and values that a form cannot show exactly. */
export function changes<Input extends object>(before: Input, after: Input): Partial<Input> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Input]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<Input>;
}
