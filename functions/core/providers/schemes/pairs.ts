/** Headers that hold a list of named values, such as `t=1,v1=a,v1=b`. */

export type Pair = [name: string, value: string];

export interface PairSyntax {
  between: string;
  within: string;
  /** For reading, where more than `between` may separate two pairs. */
  splitAt?: RegExp;
}

export const COMMAS: PairSyntax = { between: ",", within: "=" };
export const SEMICOLONS: PairSyntax = { between: ";", within: "=" };
/** Standard Webhooks: `v1,a v1,b`. */
export const SPACES: PairSyntax = { between: " ", within: "," };

export function readPairs(header: string, { between, within, splitAt }: PairSyntax): Pair[] {
  return header.split(splitAt ?? between).flatMap((text): Pair[] => {
    const at = text.indexOf(within);
    return at > 0 ? [[text.slice(0, at).trim(), text.slice(at + 1).trim()]] : [];
  });
}

export function writePairs(pairs: Pair[], { between, within }: PairSyntax): string {
  return pairs.map((pair) => pair.join(within)).join(between);
}

export function valuesOf(pairs: Pair[], name: string): string[] {
  return pairs.filter(([each]) => each === name).map(([, value]) => value);
}
