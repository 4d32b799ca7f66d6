/** The routes' schemas as JSON Schema, with the topics' descriptions. The named ones refer to each other. */
import { z } from "zod";
import type { Route } from "../http/route.ts";
import { COMMON_FIELDS } from "./conventions.ts";
import { operationId } from "./operation-id.ts";
import { schemaNames } from "./schema-names.ts";
import { type SchemaTexts, unwrapped } from "./topic.ts";
import { TOPICS } from "./topics.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export type Content = Record<string, { schema: JsonSchema }>;

const uriOf = (name: string): string => `#/components/schemas/${name}`;

export class Schemas {
  readonly #names = schemaNames();
  readonly #byName: Record<string, JsonSchema>;

  constructor(routes: Route[]) {
    for (const route of routes) {
      const name = operationId(route.methods[0] ?? "", route).replace(/^./, (letter) => letter.toUpperCase());
      const parts = { Query: route.query, Request: route.body?.schema, Reply: route.reply };
      for (const [part, schema] of Object.entries(parts)) {
        if (schema && !this.#names.has(schema)) this.#names.set(schema, name + part);
      }
    }
    const registry = z.registry<{ id: string }>();
    for (const [schema, id] of this.#names) registry.add(schema, { id });
    // A reply's schema transforms nothing, so it too is described by what it takes in.
    const { schemas } = z.toJSONSchema(registry, { io: "input", uri: uriOf, override: keepDefault });
    // The copy gives each field an object of its own, which can then take that field's description.
    this.#byName = JSON.parse(JSON.stringify(schemas));

    for (const schema of Object.values(this.#byName)) {
      for (const [name, text] of Object.entries(COMMON_FIELDS)) describe(fieldsAt(schema, name), text);
    }
    for (const texts of TOPICS.flatMap((topic) => topic.schemas)) this.#describe(texts);
  }

  nameOf(schema: z.ZodType | undefined): string {
    return (schema && this.#names.get(schema)) ?? "";
  }

  of(schema: z.ZodType): JsonSchema {
    return this.#byName[this.nameOf(schema)] ?? {};
  }

  content(schema: z.ZodType): Content {
    return { "application/json": { schema: { $ref: uriOf(this.nameOf(schema)) } } };
  }

  /** Those that `part` refers to, directly or through others. */
  usedBy(part: object): Record<string, JsonSchema> {
    const namesIn = (value: object): string[] => JSON.stringify(value).match(/(?<="\$ref":"#[\w/]+\/)\w+(?=")/g) ?? [];
    const names = new Set(namesIn(part));
    const used = [];
    // The loop also visits the names that it adds.
    for (const name of names) {
      const { $id, $schema, ...schema } = this.#byName[name] ?? {};
      used.push([name, schema] as const);
      for (const inner of namesIn(schema)) names.add(inner);
    }
    return Object.fromEntries(used.sort(([a], [b]) => a.localeCompare(b)));
  }

  #describe({ of, about, within, fields }: SchemaTexts): void {
    const schemas = of.map((schema) => this.of(schema));
    if (about) describe(schemas.slice(0, 1), about);
    for (const [name, text] of Object.entries(fields)) {
      const path = within ? `${within}.${name}` : name;
      const found = schemas.flatMap((schema) => fieldsAt(schema, path));
      if (found.length === 0) throw new Error(`The reference describes ${path}, which ${this.nameOf(of[0])} lacks`);
      describe(found, text);
    }
  }
}

/** zod leaves out the default of a field that it converts, as it does each number that may come in quotes. */
function keepDefault({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: JsonSchema }): void {
  if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
}

function describe(schemas: JsonSchema[], text: string): void {
  for (const schema of schemas) schema.description = unwrapped(text);
}

/** The fields at a dot path. There are several if a union has the field in more than one of its alternatives. */
function fieldsAt(schema: JsonSchema, path: string): JsonSchema[] {
  const [name = "", ...rest] = path.split(".");
  const inner = (schema.anyOf ?? schema.oneOf ?? [schema.items ?? []].flat()) as JsonSchema[];
  const field = schema.properties?.[name] as JsonSchema | undefined;
  if (!field) return inner.flatMap((each) => fieldsAt(each, path));
  return rest.length > 0 ? fieldsAt(field, rest.join(".")) : [field];
}
