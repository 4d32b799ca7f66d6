/** Generates the client's types from the OpenAPI document. The build and `npm run typecheck` run this first. */
import { writeFile } from "node:fs/promises";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { API_PREFIX } from "../../functions/api/http/route.ts";
import { type Operation, openApiDocument } from "../../functions/api/reference/openapi.ts";
import { ROUTES } from "../../functions/api/routes.ts";

const OUTPUT = new URL("../client/generated.ts", import.meta.url);

const BANNER = `// Generated from the OpenAPI document by \`npm run types\`.
import type * as Language from "../../functions/core/events/rules/language.ts";`;

/** The document does not spell out rules' operators or nesting, and JSON Schema has no word for a `Numeral`. */
const RULES = {
  Rule: { tsType: "Language.Rule" },
  RuleInput: { tsType: "Language.Rule" },
  RuleFilter: { tsType: "Language.Rule | string" },
};

export async function writeClientTypes(): Promise<void> {
  const { paths, components } = openApiDocument(ROUTES, "http://localhost");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path.slice(API_PREFIX.length)}`,
      required: true,
      schema: signatureOf(operation),
    })),
  );
  const root = { ...objectOf(operations), definitions: { ...components.schemas, ...RULES } };
  // Only under `definitions` does every schema get a name, also one that is not an object.
  const text = JSON.stringify(root).replaceAll("#/components/schemas/", "#/definitions/");
  const schema: JSONSchema = JSON.parse(text, (_name, value) => withDocComment(value));
  const types = await compile(schema, "Operations", {
    bannerComment: BANNER,
    additionalProperties: false,
    declarationStyle: "type",
    ignoreMinAndMaxItems: true,
    undefinedOptionalProperties: true,
  });
  await writeFile(OUTPUT, types);
}

/** Adds a field's range and default to its description, which becomes its doc comment. */
function withDocComment(value: JSONSchema | null): unknown {
  if (typeof value?.description !== "string") return value;
  const { $ref, ...schema } = value;
  const limits: JSONSchema = { ...schema.anyOf?.[0], ...schema };
  const tags = ["minimum", "maximum", "maxLength", "maxItems", "default"]
    .filter((name) => limits[name] !== undefined && Math.abs(limits[name]) !== Number.MAX_SAFE_INTEGER)
    .map((name) => `\n@${name} ${JSON.stringify(limits[name])}`);
  // Beside a description, a `$ref` would be generated again under a second name, such as `Source1`.
  return { ...schema, ...($ref && { allOf: [{ $ref }] }), description: schema.description + tags.join("") };
}

/** What a call takes, as `path`, `query` and `body`, and the `reply` that it gives. */
function signatureOf({ summary, description, parameters, requestBody, responses }: Operation): object {
  const groups = (["path", "query"] as const).flatMap((name) => {
    const fields = parameters.filter((parameter) => parameter.in === name);
    const required = fields.some((field) => field.required);
    return fields.length > 0 ? { name, required, schema: objectOf(fields) } : [];
  });
  const json = requestBody?.content["application/json"];
  const body = json ? [{ name: "body", required: requestBody.required, schema: json.schema }] : [];
  const { content } = Object.entries(responses).find(([status]) => status !== "default")?.[1] ?? {};
  const reply = content?.["application/json"]?.schema ?? { tsType: content ? "Uint8Array" : "undefined" };
  const fields = [...groups, ...body, { name: "reply", required: true, schema: reply }];
  return { description: `${summary}.\n\n${description}`, ...objectOf(fields) };
}

function objectOf(fields: { name: string; required: boolean; description?: string; schema: object }[]): object {
  const described = fields.map(({ name, description, schema }) => [
    name,
    { ...(description && { description }), ...schema },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(described),
    required: fields.filter(({ required }) => required).map(({ name }) => name),
  };
}

if (import.meta.main) await writeClientTypes();
