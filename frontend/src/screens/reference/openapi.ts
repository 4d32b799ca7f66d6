/** The parts of an OpenAPI document that the reference shows. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  minimum?: number;
  maximum?: number;
}

export interface Content {
  content?: { "application/json"?: { schema: Schema } };
}

export interface Operation {
  summary: string;
  tags: string[];
  "x-permission": string;
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
}

export interface Described {
  name: string;
  type: string;
  isRequired: boolean;
  description?: string;
}

/** Every field at any depth, by its dot path. */
export function fieldsOf(schema: Schema | undefined, prefix = ""): Described[] {
  if (schema?.items) return fieldsOf(schema.items, prefix.replace(/\.$/, "[]."));
  return Object.entries(schema?.properties ?? {}).flatMap(([name, field]) => [
    {
      name: prefix + name,
      type: typeOf(field),
      isRequired: schema?.required?.includes(name) ?? false,
      description: field.description,
    },
    ...fieldsOf(field, `${prefix}${name}.`),
  ]);
}

export function typeOf(schema: Schema): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  const range =
    schema.minimum !== undefined && schema.maximum !== undefined ? ` ${schema.minimum}–${schema.maximum}` : "";
  const named = (type: string): string =>
    type === "array" ? `list of ${typeOf(schema.items ?? {})}` : type === "null" ? type : type + range;
  return [schema.type ?? "any"].flat().map(named).join(" | ");
}
