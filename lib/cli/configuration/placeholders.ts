/** `${env:NAME}` and `${file:path}` in a file's values. A second `$` in front makes one plain text. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const PLACEHOLDER = /\$(\$?)\{\s*(env|file)\s*:([^}]*)\}/gi;

/** Also a shell's `${NAME}`, which would otherwise be saved as a secret that anyone can guess. */
const WITH_LOOKALIKES = new RegExp(`${PLACEHOLDER.source}|\\$(\\$?)\\{(?:env\\.)?[a-z_]\\w*\\}`, "gi");

/** Its message continues the field's name. */
export class PlaceholderError extends Error {}

/** JavaScript has its own `${…}`, and only between backticks. */
function patternFor(text: string): RegExp {
  return text.includes("`") ? PLACEHOLDER : WITH_LOOKALIKES;
}

export function placeholder(name: string, kind: "env" | "file" = "env"): string {
  return `\${${kind}:${name}}`;
}

export function escaped(text: string): string {
  return text.replace(patternFor(text), (match) => `$${match}`);
}

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([match, isEscaped]) => (isEscaped ? [] : match));
}

/** What is filled in is not searched again. It is added to `values`. */
export function filled(text: string, folder: string, values: Set<string>): string {
  return text.replace(patternFor(text), (match: string, _escape, kind: string | undefined, name: string) => {
    if (match.startsWith("$$")) return match.slice(1);
    if (!kind) throw new PlaceholderError(`holds ${match}; write ${placeholder("NAME")}, or $${match} for that text`);
    const isVariable = kind.toLowerCase() === "env";
    const value = isVariable ? process.env[name.trim()] : contentOf(resolve(folder, name.trim()), match);
    if (!value?.trim())
      throw new PlaceholderError(`needs ${match}, which is ${value === undefined ? "not set" : "empty"}`);
    // Editors and `echo` add a line end, which is never part of a secret.
    const meant = value.replace(/[\r\n]+$/, "");
    values.add(meant);
    return meant;
  });
}

/** Without a BOM, and the same on Windows. */
export function textOf(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
}

export function whyUnreadable(error: unknown): string {
  return error instanceof TypeError ? "is not UTF-8 text" : `cannot be read (${(error as NodeJS.ErrnoException).code})`;
}

function contentOf(path: string, match: string): string {
  try {
    return textOf(readFileSync(path));
  } catch (error) {
    throw new PlaceholderError(`needs ${match}, but ${path} ${whyUnreadable(error)}`);
  }
}
