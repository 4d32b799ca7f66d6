/** Reads the parts of an OpenAPI document that the reference shows. */
export interface Schema {
  type?: string | string[];
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
}

export interface Content {
  description?: string;
  content?: { "application/json"?: { schema: Schema } };
}

export interface Operation {
  operationId?: string;
  summary: string;
  description?: string;
  tags: string[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses?: Record<string, Content>;
}

export interface OpenApi {
  info: { description: string };
  /** `x-schemas` names the schemas that have an entry of their own under the tag. */
  tags: { name: string; description: string; "x-schemas": string[] }[];
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, { post: Operation }>;
  components: { schemas: Record<string, Schema> };
}

/** A part of the document, with each named schema in the place of its `$ref`. */
export function inlined<Part>(document: OpenApi, part: Part): Part {
  return JSON.parse(JSON.stringify(part), (_name, value) => {
    const name = value?.$ref?.split("/").at(-1);
    return name ? { ...inlined(document, document.components.schemas[name]), ...value, $ref: undefined } : value;
  });
}

export function inlinedPaths(document: OpenApi): OpenApi["paths"] {
  return inlined(document, document.paths);
}

export interface Field {
  name: string;
  type: string;
  /** Its range, length and default, in words. */
  limits: string[];
  isRequired: boolean;
  description?: string;
}

export function fieldOf(name: string, schema: Schema, isRequired = false): Field {
  // A field that may be null has its facts in its first alternative.
  const facts = { ...schema.anyOf?.[0], ...schema };
  return { name, type: typeOf(schema), limits: limitsOf(facts), isRequired, description: facts.description };
}

/** Every field at any depth, by its dot path. */
export function fieldsOf(schema: Schema | undefined, prefix = ""): Field[] {
  const choices = schema?.anyOf ?? schema?.oneOf;
  if (choices) return merged(choices.map((each) => fieldsOf(each, prefix)).filter(({ length }) => length > 0));
  if (schema?.items) return fieldsOf(schema.items, prefix.replace(/\.$/, "[]."));
  return Object.entries(schema?.properties ?? {}).flatMap(([name, field]) => [
    fieldOf(prefix + name, field, schema?.required?.includes(name)),
    ...fieldsOf(field, `${prefix}${name}.`),
  ]);
}

/** The fields of a union's alternatives as one list. A field is required only if every alternative requires it. */
function merged(alternatives: Field[][]): Field[] {
  return [...Map.groupBy(alternatives.flat(), ({ name }) => name).values()].map((same) => ({
    ...(same[0] as Field),
    type: [...new Set(same.map(({ type }) => type))].join(" | "),
    isRequired: same.filter(({ isRequired }) => isRequired).length === alternatives.length,
  }));
}

function typeOf(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(typeOf))].join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.format === "date-time") return "time";
  const named = (type: string): string => (type === "array" ? `list of ${typeOf(schema.items ?? {})}` : type);
  return [schema.type ?? "any"].flat().map(named).join(" | ");
}

function limitsOf({ items, maxLength, maxItems, default: usual, ...own }: Schema): string[] {
  const { minimum, maximum = Infinity } = items ?? own;
  const number = (value: number): string => value.toLocaleString("en");
  return [
    maxItems && `up to ${number(maxItems)} entries`,
    maxLength && `up to ${number(maxLength)} characters`,
    minimum !== undefined && maximum < Number.MAX_SAFE_INTEGER && `${number(minimum)} to ${number(maximum)}`,
    usual !== undefined && `${JSON.stringify(usual)} by default`,
  ].flatMap((limit) => limit || []);
}
