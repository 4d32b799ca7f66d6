/**
 * Runs a connection's transform, and makes a message that is safe to send of what it returns.
 *
 * A field that the code returns replaces the event's, and one that it leaves out is kept. Code often returns the
 * event's own headers, as with a spread. Those count as handed back and not as set: they travel as they would without a
 * transform, and are dropped if the new body has made them untrue.
 */
import type { Failure } from "../http/failure.ts";
import { utf8Bytes, utf8Type } from "../message/charset.ts";
import {
  forwardable,
  type Headers,
  headerValue,
  isHeaderName,
  isReservedHeader,
  REDACTED,
} from "../message/headers.ts";
import { ENCODING_AND_DIGEST_HEADERS, type Message, omitted, picked } from "../message/message.ts";
import { envMask } from "./env-mask.ts";
import { runInSandbox } from "./sandbox/pool.ts";
import type { Input, Output } from "./sandbox/protocol.ts";

type Returned = NonNullable<Output["headers"]>;

export interface TransformOptions {
  /** Allows a SandboxBusyError in place of a long wait. */
  canPostpone?: boolean;
  /** What the code logged, and the fields that it returned to no effect. */
  onRun?(notes: { logs: string[]; ignored: string[] }): void;
}

/** The code returned `{ cancel: true }`. */
export const CANCELLED = "cancelled";

export interface Transformed extends Message {
  /** The headers that a transform returned and that are sent, as it spelled them. */
  transformedHeaders?: Headers;
}

/** Why code cannot be saved as a transform. */
export async function transformProblem(code: string): Promise<string | undefined> {
  return (await runInSandbox({ code })).problem;
}

export async function transformed(
  code: string,
  input: Input & Message,
  { canPostpone, onRun }: TransformOptions = {},
): Promise<Transformed | Failure | typeof CANCELLED> {
  const { output, problem, logs } = await runInSandbox(
    { code, input: { ...input, isPreview: onRun !== undefined } },
    { canPostpone },
  );
  const masked = envMask(input.env);
  onRun?.({ logs: logs.map(masked), ignored: output?.ignored?.map(masked) ?? [] });
  const refusal = problem ?? output.headers?.map(headerProblem).find(Boolean);
  if (!output || refusal) return { code: "transformation_failed", message: masked(`TransformationError: ${refusal}`) };
  if (output.cancel) return CANCELLED;

  const body = output.body ? utf8Bytes(output.body.text) : input.body;
  const chosen = output.headers ? sendable(output.headers, input.headers) : forwardable(input.headers);
  const isSameBytes = body.equals(input.body);
  const type = typeOf(output, chosen, input.headers, isSameBytes ? undefined : body);
  const headers = {
    ...omitted(chosen, isSameBytes ? ["content-encoding"] : staleNames(chosen, input.headers)),
    ...(isSameBytes && picked(input.headers, ["content-encoding"])),
    ...(type !== undefined && { "content-type": type }),
  };
  return { headers, body, transformedHeaders: output.headers && asSpelled(output.headers, headers) };
}

/** In lower case. A header of the event's, returned with its value under its lower-case name, was only handed back. */
export function namesSet(returned: Headers = {}, received: Headers): string[] {
  return Object.entries(returned).flatMap(([name, value]) => (received[name] === value ? [] : name.toLowerCase()));
}

function headerProblem([name, value]: Returned[number]): string | undefined {
  if (value === null) return undefined;
  if (!isHeaderName(name)) return `${JSON.stringify(name.slice(0, 100))} is not a valid header name.`;
  return /[^\t\x20-\x7e\x80-\uffff]/.test(value)
    ? `The header ${name} holds a line break or a control character.`
    : undefined;
}

/** A header that is only handed back travels as it would without a transform. Of two spellings, the later counts. */
function sendable(returned: Returned, received: Headers): Headers {
  const forwarded = forwardable(received);
  const latest = new Map(returned.map(([name, value]) => [name.toLowerCase(), value]));
  const isSent = (entry: Returned[number]): entry is [string, string] => {
    const [name, value] = entry;
    if (value === headerValue(received, name)) return Object.hasOwn(forwarded, name);
    return value !== null && !value.includes(REDACTED) && !isReservedHeader(name);
  };
  return Object.fromEntries([...latest].filter(isSent));
}

/** A new body is never compressed, whatever the code says. A digest that it worked out itself stands. */
function staleNames(chosen: Headers, received: Headers): string[] {
  return ENCODING_AND_DIGEST_HEADERS.filter((name) => name === "content-encoding" || chosen[name] === received[name]);
}

function typeOf(
  { headers, body }: Output,
  chosen: Headers,
  received: Headers,
  newBytes: Buffer | undefined,
): string | undefined {
  const type = chosen["content-type"];
  const [spelling, value] = headers?.findLast(([name]) => name.toLowerCase() === "content-type") ?? [];
  // If the code returns the event's own Content-Type untouched, it has not chosen a type for the new body.
  const isSet =
    type !== undefined && spelling !== undefined && (spelling !== "content-type" || type !== received[spelling]);
  if (isSet) return type;
  if (body?.isJson) {
    const isJsonType = /^[^;]*[/+]json\s*(;|$)/i.test(type ?? "");
    if (!isJsonType || (!headers && newBytes)) return "application/json";
  }
  // The same bytes cannot be read without their type, which may hold a multipart boundary.
  if (!newBytes) return value === null ? undefined : received["content-type"];
  return type && utf8Type(type, newBytes);
}

function asSpelled(returned: Returned, sent: Headers): Headers {
  const spellings = new Map(returned.map(([name]) => [name.toLowerCase(), name]));
  return Object.fromEntries(
    Object.entries(picked(sent, [...spellings.keys()])).map(([name, value]) => [spellings.get(name), value]),
  );
}
