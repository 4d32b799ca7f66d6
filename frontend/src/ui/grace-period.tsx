import type { ReactNode } from "react";
import type { Binding } from "../api/draft.ts";
import { type Option, Select } from "./fields.tsx";

const SECONDS: Option[] = [
  ["0", "At once"],
  ["3600", "In an hour"],
  ["86400", "In 24 hours"],
  ["604800", "In 7 days"],
];

/** How long a secret or a URL goes on working after it is rotated. */
export function GracePeriod({ of, ...binding }: Binding & { of: string }): ReactNode {
  return <Select {...binding} label={`The old ${of} stops working`} options={SECONDS} />;
}
