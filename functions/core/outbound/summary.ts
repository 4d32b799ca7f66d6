/** An event in a few lines of plain text, for people. */
import { BodyView, Digits, type Json } from "../domain/body-view.ts";
import type { EventHead } from "../domain/event.ts";

export interface Summary {
  title: string;
  lines: string[];
}

const MAX_LINES = 10;
const MAX_TITLE_LENGTH = 150;
const MAX_LINE_LENGTH = 300;

/** Bounds the work on a large body. Shallow fields are read first. */
const MAX_FIELDS_READ = 2000;

/** The names that say most about what happened. */
const TELLING =
  /^(action|event|type|title|subject|text|message|summary|status|state|amount|total|currency|ref|full_name|name|login)$/i;
const PLUMBING = /(^|_)(url|href|node_id)$/i;

/** A chat room has more readers than the project has. */
const CREDENTIAL =
  /secret|token|password|passwd|signature|authorization|cookie|credential|(api|private|access)[_-]?key|response_url/i;

interface Field {
  path: string[];
  value: Json;
}

export function summarise(
  sourceName: string,
  event: Pick<EventHead, "type" | "test" | "headers">,
  body: Buffer,
): Summary {
  const title = `${sourceName}: ${event.type ?? "new event"}${event.test ? " (test)" : ""}`;
  const lines = linesOf(new BodyView(body), event.headers["content-type"] ?? "", body.length);
  return { title: oneLine(title, MAX_TITLE_LENGTH), lines: lines.map((line) => oneLine(line, MAX_LINE_LENGTH)) };
}

function linesOf(view: BodyView, type: string, size: number): string[] {
  if (view.json !== undefined) return fieldLines(view.json);
  const start = view.text.slice(0, 100_000);
  if (/^application\/x-www-form-urlencoded/i.test(type) && /^[^\s=]+=/.test(start)) {
    return fieldLines(Object.fromEntries([...new URLSearchParams(start)].map(([name, text]) => [name, nested(text)])));
  }
  if (start.includes("\0") || /^multipart\//i.test(type)) return [`${size} bytes of data`];
  return start
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .slice(0, MAX_LINES);
}

/** Slack and GitHub can post their JSON inside a form field. */
function nested(text: string): Json {
  return (text.startsWith("{") && new BodyView(Buffer.from(text)).json) || text;
}

function fieldLines(json: Json): string[] {
  const fields: Field[] = [{ path: [], value: json }];
  const lines: { text: string; rank: number }[] = [];
  for (const { path, value } of fields) {
    if (value === null || value === "") continue;
    if (typeof value === "object" && !(value instanceof Digits)) {
      const names = Object.keys(value).slice(0, MAX_FIELDS_READ - fields.length);
      for (const name of names.filter((each) => !CREDENTIAL.test(each))) {
        fields.push({ path: [...path, name], value: (value as Record<string, Json>)[name] ?? null });
      }
      continue;
    }
    const name = path.at(-1) ?? "";
    const label = path.length > 0 ? `${path.join(".").slice(0, 100)}: ` : "";
    const rank = path.length + (TELLING.test(name) ? 0 : PLUMBING.test(name) ? 10 : 2.5);
    lines.push({ text: label + (value instanceof Digits ? value.text : value), rank });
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
