/**
 * Hides ingest tokens and other secrets in text. Providers repeat the ingest URL in what they send, as GitHub does in
 * its ping, and whoever learns that URL can send to the source. So it is masked for viewers, and in chat messages.
 */
import { bare } from "../platform/ids.ts";
import { BodyView } from "./body-view.ts";
import { type Headers, REDACTED } from "./headers.ts";

/** Masks this project's ingest tokens wherever they stand, and any other's that is part of a URL. */
export function maskTokens(projectId: string, text: string): string {
  const tokens = new RegExp(`${bare(projectId)}[0-9a-z]{48}|(?<=ingest(?:\\\\*/|%2[Ff]))[0-9a-z]{64}`, "g");
  return text.replace(tokens, REDACTED);
}

/** A reply may repeat a whole credential, or only the token in `Bearer <token>` or in a path. Tiny ones match any text. */
export function secretParts(credentials: string[]): string[] {
  const parts = credentials.flatMap((value) => [
    value,
    ...value.split(/[\s/?&=]+/).filter(({ length }) => length >= 8),
  ]);
  return [...new Set(parts)].filter(({ length }) => length >= 4);
}

/** The longest go first, since one can be part of another. */
export function maskSecrets(secrets: string[], text: string): string {
  return secrets.toSorted((a, b) => b.length - a.length).reduce((rest, each) => rest.replaceAll(each, REDACTED), text);
}

/** A body that holds no token or secret stays the very same bytes. One that does becomes its masked text. */
export function maskBody(projectId: string, secrets: string[], body: Buffer, headers: Headers): Buffer {
  const declared = new BodyView(body, headers);
  // Headers can be wrong, and a viewer need not believe them.
  const plain = declared.as("json", {});
  for (const view of plain.content === declared.content ? [declared] : [declared, plain]) {
    const { text } = view;
    const masked = maskSecrets(secrets, maskTokens(projectId, text));
    if (masked === text) continue;
    // The text is now UTF-8. Where the headers would make it read otherwise, a BOM overrules them.
    const bytes = Buffer.from(masked);
    return new BodyView(bytes, headers).content.equals(bytes) ? bytes : Buffer.from(`\uFEFF${masked}`);
  }
  return body;
}
