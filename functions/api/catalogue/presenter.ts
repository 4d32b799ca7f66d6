import type { z } from "zod";
import type { CatalogueEntry } from "../../core/config/catalogue-store.ts";
import type * as Schema from "./schema.ts";

type Shown = z.output<typeof Schema.EventTypeEntry>;

export function presentEventType(name: string, { description, schema, example }: CatalogueEntry): Shown {
  return {
    name,
    description: description ?? null,
    schema: withEveryDigit(schema),
    schema_json: schema ?? null,
    example: withEveryDigit(example),
    example_json: example ?? null,
  };
}

/** A value that `JSON.stringify` writes with its numbers as they are in `json`. */
export function withEveryDigit(json = "null"): unknown {
  const { rawJSON } = JSON as unknown as { rawJSON(text?: string): unknown };
  return JSON.parse(json, (_name, value, context?: { source?: string }) =>
    typeof value === "number" ? rawJSON(context?.source) : value,
  );
}
