import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { fieldsOf, inlinedPaths } from "../../frontend/src/screens/reference/openapi.ts";
import { openApiDocument } from "../../functions/api/reference/openapi.ts";
import { schemaNames } from "../../functions/api/reference/schema-names.ts";
import { ROUTES } from "../../functions/api/routes.ts";
import kept from "./openapi-names.json" with { type: "json" };

const document = JSON.parse(JSON.stringify(openApiDocument(ROUTES, "https://hooks.example.com")));

const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    call: `${method.toUpperCase()} ${path.replace("/api/v1", "")}`,
    ...operation,
  })),
);

const repeated = (names: string[]) => names.filter((name, index) => names.indexOf(name) < index);

test("the document is valid OpenAPI 3.1, and every reference in it leads somewhere", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(() => validator.resolveRefs()).not.toThrow();
  expect(Object.entries(document.components.schemas).filter(([, schema]) => !Object.keys(schema).length)).toEqual([]);
});

test("each operation and each schema has a name of its own, and each body and reply is a named schema", () => {
  const ids = operations.map(({ operationId }) => operationId);
  expect(repeated(ids)).toEqual([]);
  expect(ids.filter((id) => !/^[a-z]+([A-Z][a-z]+)+$/.test(id))).toEqual([]);
  expect(repeated([...schemaNames().values()])).toEqual([]);
  expect(Object.keys(document.components.schemas).filter((name) => !/^([A-Z][a-z]+)+$/.test(name))).toEqual([]);
  for (const { call, requestBody, responses } of operations) {
    for (const part of [requestBody, ...Object.values(responses)]) {
      const json = part?.content?.["application/json"];
      if (json) expect(Object.keys(json.schema), call).toEqual(["$ref"]);
    }
  }
});

// People's code uses these names. Add the new ones to the file before a release, and change none.
test("no name has changed", () => {
  const ids = Object.fromEntries(operations.map(({ call, operationId }) => [call, operationId]));
  expect(ids).toMatchObject(kept.operations);
  expect(kept.schemas.filter((name) => !(name in document.components.schemas))).toEqual([]);
});

/** Each parameter and field of each call, at any depth. */
const fields = Object.entries(inlinedPaths(document)).flatMap(([path, methods]) =>
  Object.entries(methods).flatMap(([method, { parameters, requestBody, responses }]) => {
    const inJson = (part) => fieldsOf(part?.content?.["application/json"]?.schema);
    const parts = { input: [...parameters, ...inJson(requestBody)], reply: Object.values(responses).flatMap(inJson) };
    return Object.entries(parts).flatMap(([part, all]) =>
      all.map((field) => ({ ...field, part, place: `${method} ${path}, ${part}: ${field.name}` })),
    );
  }),
);

// The descriptions are in functions/api/reference/topics.
test("each operation and each input is described, and so is each reply field whose name does not say it all", () => {
  expect(operations.filter(({ description }) => !description).map(({ call }) => call)).toEqual([]);
  const isPlain = ({ name, type }) => /(^|[._])(id|name|at)$|\.diff$/.test(name) || /^(list of )?object$/.test(type);
  const bare = fields.filter((field) => !field.description && (field.part === "input" || !isPlain(field)));
  expect(fields.length).toBeGreaterThan(2000);
  expect(bare.map(({ place }) => place)).toEqual([]);
});

test("each value of an enumeration in a reply is named in the description of its field", () => {
  const unexplained = fields.flatMap(({ part, place, type, description = "" }) =>
    (part === "reply" ? (type.match(/(?<=")[\w.]+(?=")/g) ?? []) : [])
      .filter((value) => !description.includes(`\`${value}\``))
      .map((value) => `${place} = ${value}`),
  );
  expect(unexplained).toEqual([]);
});

test("each call that a description mentions exists, and no description shows a missing value", () => {
  const text = JSON.stringify(document);
  const mentioned = text.match(/(?<=`)(GET|POST|PUT|PATCH|DELETE) \/[^`]+(?=`)/g);
  expect(mentioned.filter((each) => !operations.some(({ call }) => call === each))).toEqual([]);
  expect(text.match(/.{0,40}(undefined|NaN|\[object ).{0,40}/g)).toBeNull();
});

test("the document has the defaults that the schemas apply", () => {
  const parameter = (call, name) =>
    operations.find((each) => each.call === call).parameters.find((each) => each.name === name).schema;
  expect(parameter("GET /events", "limit")).toMatchObject({ minimum: 1, maximum: 100, default: 50 });
  expect(parameter("GET /metrics", "window").default).toBe("24h");
  expect(document.components.schemas.SecretRotation.properties.grace_seconds.default).toBe(86_400);
});
