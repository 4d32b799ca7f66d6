/** A field of a PATCH: absent keeps the current value, and null clears it. */
export function patched<Given, Value = Given>(
  given: Given | null | undefined,
  current: Value | undefined,
  convert: (given: Given) => Value | undefined = (value) => value as unknown as Value,
): Value | undefined {
  if (given === undefined) return current;
  return given === null ? undefined : convert(given);
}
