/**
 * An event in a few lines of plain text, for a chat room. The shallowest fields are read first, and ten are chosen, led
 * by those whose names say what happened. A room has more readers than the project has, so fields whose names suggest a
 * credential are left out, and known ones are masked.
 */
import type { EventHead } from "../events/event.ts";
import { BodyView } from "../message/body-view.ts";
import { type JsonValue, readJson } from "../message/json.ts";
import { TEXT } from "../message/select.ts";

export interface Summary {
  title: string;
  lines: string[];
}

const MAX_LINES = 10;
const MAX_TITLE_LENGTH = 150;
const MAX_LINE_LENGTH = 300;
const MAX_LABEL_LENGTH = 100;

/** Bounds the work on a large body. Shallow fields are read first. */
const MAX_FIELDS_READ = 2000;

/** The names that say most about what happened. */
const TELLING =
  /^(action|event|type|title|subject|text|message|summary|status|state|amount|total|currency|ref|full_name|name|login)$/i;
const PLUMBING = /(^|_)(url|href|node_id)$/i;

const CREDENTIAL =
  /secret|token|password|passwd|signature|authorization|cookie|credential|(api|private|access)[_-]?key|response_url|session_?id|clientState/i;

interface Field {
  path: string[];
  value: JsonValue;
}

/** `mask` comes before any line is cut short, since it would not recognise most of a token. */
export function summarise(
  sourceName: string,
  event: Pick<EventHead, "type" | "test" | "headers">,
  body: Buffer,
  mask: (text: string) => string = String,
): Summary {
  const title = `${sourceName}: ${event.type ?? "new event"}${event.test ? " (test)" : ""}`;
  const lines = linesOf(new BodyView(body, event.headers, "auto"), body.length);
  return {
    title: oneLine(mask(title), MAX_TITLE_LENGTH),
    lines: lines.map((line) => oneLine(mask(line), MAX_LINE_LENGTH)),
  };
}

function linesOf(view: BodyView, size: number): string[] {
  const { fields } = view;
  if (fields) return fieldLines([{ path: [], value: fields }]);
  const start = view.content.toString("utf8", 0, 100_000);
  // The text of a form that could not be read may hold credentials, and no name would tell them from the rest.
  if (start.includes("\0") || view.looksLike === "form" || view.looksLike === "multipart")
    return [`${size} bytes of data`];
  return start
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .slice(0, MAX_LINES);
}

/** Text can hold JSON, as a form's field or SNS's `Message` does. Shown whole, it would show any credential in it. */
function opened(value: JsonValue): JsonValue {
  const text = value.string;
  return (text?.startsWith("{") && readJson(Buffer.from(text))?.root) || value;
}

/** Of two equal names, the last counts. */
function fieldsUnder(path: string[], members: Iterable<readonly [string, JsonValue]>): Field[] {
  return [...new Map(members)]
    .filter(([name]) => !CREDENTIAL.test(name))
    .map(([name, value]) => ({ path: name === TEXT ? path : [...path, name.slice(0, MAX_LABEL_LENGTH)], value }));
}

/** `fields` grows as the loop opens the objects and arrays in it. */
function fieldLines(fields: Field[]): string[] {
  const lines: { text: string; rank: number }[] = [];
  for (const { path, value: given } of fields) {
    const value = opened(given);
    if (["object", "array", "null"].includes(value.kind)) {
      fields.push(...fieldsUnder(path, value.entries().take(MAX_FIELDS_READ - fields.length)));
      continue;
    }
    const text = value.text;
    if (text === "") continue;
    const name = path.at(-1) ?? "";
    const label = path.length > 0 ? `${path.join(".").slice(0, MAX_LABEL_LENGTH)}: ` : "";
    const rank = path.length + (TELLING.test(name) ? 0 : PLUMBING.test(name) ? 10 : 2.5);
    lines.push({ text: label + text, rank });
  }
  return lines
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_LINES)
    .map(({ text }) => text);
}

/** Without the controls that would break a line or turn the text around. */
function oneLine(text: string, max: number): string {
  const plain = text
    .slice(0, 4 * max)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .trim();
  return (plain.length > max ? `${plain.slice(0, max - 1)}…` : plain).replace(/\p{Surrogate}/gu, "");
}
