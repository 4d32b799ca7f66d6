/**
 * The wait before the next read, in milliseconds. Without input it grows from `every` to a minute, and to two if the
 * replies are not changing either. It grows in doubling steps: each new value restarts the polling timer, so a wait
 * that grew steadily would never run out.
 */
export function slowedWait(
  every: number,
  { sinceInput, sinceChange }: Record<`since${"Input" | "Change"}`, number>,
): number {
  const grown = (wanted: number, most: number): number =>
    Math.min(every * 2 ** Math.floor(Math.log2(wanted / every)), most);
  return Math.max(every, grown(sinceInput / 20, 60_000), grown(Math.min(sinceInput, sinceChange) / 10, 120_000));
}
