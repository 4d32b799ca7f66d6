/** Ranks features by how far each is from what its work needs. */

/** One feature at one size. */
export interface Timing {
  /** The interface: `API`, `command`, `app` and so on. */
  via: string;
  feature: string;
  size: number;
  /** What `size` counts, such as `events`. */
  unit: string;
  ms: number;
  /** What the same work took with none of our code. */
  needsMs: number;
  /** The calls that followed one another: to AWS, or for a screen, to the API. */
  roundTrips?: number;
  readUnits?: number;
  /** All of a screen's API calls, and the size of their replies. */
  calls?: number;
  kb?: number;
}

export const number = (value: number, digits = 0) =>
  value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });

const ratioOf = ({ ms, needsMs }: Timing) => ms / needsMs;

/** A Markdown table with a row for each feature, worst first. A feature is judged at the size where it does worst. */
export function ranking(timings: Timing[]): string {
  const features = [...Map.groupBy(timings, ({ via, feature }) => `${via} ${feature}`).values()]
    .map((all) => ({ all, worst: all.reduce((a, b) => (ratioOf(b) > ratioOf(a) ? b : a)) }))
    .sort((a, b) => ratioOf(b.worst) - ratioOf(a.worst));

  const rows = features.map(({ all, worst }, index) => {
    const atEachSize = (name: keyof Timing) => (name in worst ? all.map((each) => number(each[name])).join(" / ") : "");
    const sizes = `${atEachSize("size")} ${worst.unit}`;
    const figures = ["ms", "needsMs", "roundTrips", "readUnits", "calls", "kb"].map(atEachSize);
    return [index + 1, number(ratioOf(worst), 1), worst.via, worst.feature, sizes, ...figures];
  });
  const head = [
    "Rank",
    "Ratio",
    "Through",
    "Feature",
    "Sizes",
    "Took, ms",
    "Needs, ms",
    "Round trips",
    "Read units",
    "API calls",
    "KB",
  ];
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
