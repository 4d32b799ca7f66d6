/** Providers repeat the ingest URL in what they send, as GitHub does in its ping. Viewers must not learn it there. */
import { BodyView } from "./body-view.ts";
import { REDACTED } from "./headers.ts";
import { bare } from "./ids.ts";

/** Masks this project's ingest tokens wherever they stand, and any other's that is part of a URL. */
export function maskTokens(projectId: string, text: string): string {
  const tokens = new RegExp(`${bare(projectId)}[0-9a-z]{48}|(?<=ingest(?:\\\\*/|%2[Ff]))[0-9a-z]{64}`, "g");
  return text.replace(tokens, REDACTED);
}

/** A body that holds no token stays the very same bytes. One that does becomes its masked text. */
export function maskTokensInBody(projectId: string, body: Buffer): Buffer {
  const { text } = new BodyView(body);
  const masked = maskTokens(projectId, text);
  return masked === text ? body : Buffer.from(masked);
}
