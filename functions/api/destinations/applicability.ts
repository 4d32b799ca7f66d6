/** The one place that says which settings apply to which type of destination. */

import { TARGET_TYPES } from "../../core/config/aws-target.ts";
import { DESTINATION_TYPES, type DestinationType } from "../../core/config/destination.ts";
import { invalid } from "../../core/platform/refusal.ts";

/** A setting that is not listed applies to every type. */
const APPLIES_TO: Record<string, readonly DestinationType[]> = {
  headers: ["http", "listener", "lambda"],
  format: ["http", "listener"],
  auth: ["http"],
  tls: ["http"],
  forward_path: ["http"],
  max_concurrency: DESTINATION_TYPES.filter((type) => type !== "listener"),
  aws: ["http", ...TARGET_TYPES],
};

/** How a reply shows a setting that is off. Sending one of these back asks for nothing. */
const OFF = ["null", "false", "{}", '"raw"'];

export function requireApplicable(type: DestinationType, given: object): void {
  for (const [name, value] of Object.entries(given)) {
    const types = APPLIES_TO[name];
    if (!types || types.includes(type) || OFF.includes(JSON.stringify(value ?? null))) continue;
    throw invalid(name, `does not apply to a destination of type ${type}`);
  }
}
