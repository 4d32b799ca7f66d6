/** Arranges an OpenAPI document as the reference shows it: in topics, each with its calls, webhooks and records. */
import {
  type Content,
  type Field,
  fieldOf,
  fieldsOf,
  inlined,
  inlinedPaths,
  type OpenApi,
  type Operation,
} from "./openapi.ts";

export interface Topic {
  /** Its anchor in the page. */
  id: string;
  title: string;
  about: string;
  entries: Entry[];
}

export interface Entry {
  id: string;
  /** An HTTP method, `WEBHOOK` or `RECORD`. */
  kind: string;
  name: string;
  summary: string;
  about: string;
  tables: { title: string; fields: Field[] }[];
}

export function topicsOf(document: OpenApi): Topic[] {
  const calls = Object.entries(inlinedPaths(document)).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([method]) => method !== "put" || !methods.patch)
      .map(([method, operation]) => entryOf(method.toUpperCase(), path.replace("/api/v1", ""), operation)),
  );
  const webhooks = Object.entries(document.webhooks).map(([name, { post }]) => entryOf("WEBHOOK", name, post));
  return document.tags.map(({ name: title, description, "x-schemas": records }) => ({
    id: title.toLowerCase().replaceAll(" ", "-"),
    title,
    about: description,
    entries: [
      ...[...calls, ...webhooks].filter(({ tag }) => tag === title),
      ...records.map((name) => recordOf(document, name)),
    ],
  }));
}

function entryOf(kind: string, name: string, operation: Operation): Entry & { tag?: string } {
  const { operationId = name, summary, description, tags, parameters = [], requestBody, responses = {} } = operation;
  const [status, reply] = Object.entries(responses).find(([code]) => code.startsWith("2")) ?? [];
  const fieldsIn = (part: Content | undefined): Field[] => fieldsOf(part?.content?.["application/json"]?.schema);
  const parametersIn = (place: string): Field[] =>
    parameters
      .filter((parameter) => parameter.in === place)
      .map(({ name, schema, description, required }) => fieldOf(name, { ...schema, description }, required));
  const tables = [
    { title: "Path", fields: parametersIn("path") },
    { title: "Query", fields: parametersIn("query") },
    { title: "Body", fields: fieldsIn(requestBody) },
    { title: "Headers", fields: parametersIn("header") },
    { title: "Reply", fields: asShown(fieldsIn(reply)) },
  ];
  const facts = [description, requestBody?.description, status && `It answers ${status}.`];
  return { id: operationId, kind, name, summary, about: facts.filter(Boolean).join(" "), tables, tag: tags[0] };
}

function recordOf(document: OpenApi, name: string): Entry {
  const schema = inlined(document, document.components.schemas[name]);
  const [, summary = "", about = ""] = /^(.*?)\.(?:\s|$)(.*)/s.exec(schema?.description ?? "") ?? [];
  const tables = [{ title: "Fields", fields: asShown(fieldsOf(schema)) }];
  return { id: name, kind: "RECORD", name, summary, about, tables };
}

/** Nothing in a reply is required of the reader. */
function asShown(fields: Field[]): Field[] {
  return fields.map((field) => ({ ...field, isRequired: false }));
}

/** Finds entries by their heading. If none has the text there, it looks in all that is said about them. */
export function search(topics: Topic[], typed: string): Topic[] {
  // A call is also found as it is sent, and with `:id` for `{id}`.
  const wanted = typed
    .trim()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace("/api/v1", "")
    .replace(/\/:(\w+)/g, "/{$1}");
  if (!wanted) return topics;
  const holds = (...texts: (string | undefined)[]): boolean =>
    texts.some((text) => text?.toLowerCase().includes(wanted));
  const inHeading = ({ id, kind, name, summary }: Entry): boolean =>
    holds(id, summary, `${kind} ${name}`, kind === "PATCH" ? `PUT ${name}` : "");
  const inText = ({ about, tables }: Entry): boolean =>
    holds(about) || tables.some(({ fields }) => fields.some(({ name, description }) => holds(name, description)));

  const isInHeading = topics.some(({ entries }) => entries.some(inHeading));
  return topics
    .map((topic) => ({
      ...topic,
      about: !isInHeading && holds(topic.about) ? topic.about : "",
      entries: topic.entries.filter(isInHeading ? inHeading : inText),
    }))
    .filter(({ about, entries }) => about || entries.length > 0);
}
