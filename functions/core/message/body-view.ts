/**
 * A body as rules, keys, search, refetch, chat summaries, transforms and the app read it. They all go through this one
 * view, so a path means the same to each. The stored and forwarded bytes never change.
 *
 * Reading goes in steps, and each is taken only when something asks for its result:
 *
 * 1. Compression is undone (`inflate.ts`).
 * 2. The text is converted to UTF-8 (`charset.ts`).
 * 3. JSON is scanned where it lies (`json.ts`). A form or XML is first rewritten as JSON (`formats/`).
 * 4. A path picks values from that (`select.ts`).
 *
 * No step throws on bad input. A body that cannot be read is still stored and forwarded. It only has no fields, and
 * `whyNoFields` says why.
 */
import { isUtf8 } from "node:buffer";
import { declaredCharset, utf8Content } from "./charset.ts";
import { type Envelope, envelopeFor } from "./envelopes.ts";
import { type Decoded, type Fields, type Format, formatOf, readFields } from "./formats/fields.ts";
import type { Headers } from "./headers.ts";
import { inflated } from "./inflate.ts";
import { type Json, type JsonValue, readJson } from "./json.ts";
import { select } from "./select.ts";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** `json` reads only JSON. `auto` also reads JSON lines, forms and XML. */
export type BodyFormat = "json" | "auto";

interface Reader {
  provider?: string;
  bodyFormat?: BodyFormat;
}

export function bodyFormatOf({ bodyFormat, provider }: Reader): BodyFormat {
  return bodyFormat ?? (provider ? "auto" : "json");
}

/** A body as its source's rules and keys read it. */
export function viewOf(source: Reader, { headers, body }: { headers: Headers; body: Uint8Array }): BodyView {
  return new BodyView(body, headers, bodyFormatOf(source));
}

export class BodyView {
  readonly #sent: Buffer;
  readonly #headers: Headers;
  readonly #format: BodyFormat;
  /** What has been worked out so far. It is the same under either format. */
  #read: { decoded?: Decoded; plain?: { json: Json | undefined }; auto?: Fields } = {};
  /** A source's connections tend to ask for the same few paths. */
  readonly #found = new Map<string, JsonValue[]>();
  readonly #cutShort = new Set<string>();
  readonly #messages = new Map<Envelope, JsonValue | undefined>();

  constructor(bytes: Uint8Array, headers: Headers = {}, format: BodyFormat = "json") {
    this.#sent = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#headers = headers;
    this.#format = format;
  }

  /** The same bytes read in another way, without repeating what has been done. */
  as(format: BodyFormat, headers = this.#headers): BodyView {
    const view = new BodyView(this.#sent, headers, format);
    const { decoded, plain } = this.#read;
    if (headers === this.#headers) view.#read = this.#read;
    else if (decoded && !this.#headers["content-encoding"] && !headers["content-encoding"]) {
      view.#decode(decoded.bytes);
      if (view.content === decoded.content) view.#read.plain = plain;
    }
    return view;
  }

  /** Inflated, in UTF-8, and without a BOM. */
  get content(): Buffer {
    return this.#decoded.content;
  }

  get charset(): string | undefined {
    return declaredCharset(this.#headers["content-type"]);
  }

  /** Judged by its start and its type alone. */
  get looksLike(): Format | undefined {
    return formatOf(this.#decoded);
  }

  /** What `fields` were read from. */
  get format(): Format | undefined {
    return this.#fields.format;
  }

  /** Decoded on each call, so that a view that is kept does not hold its content twice. */
  get text(): string {
    return this.content.toString();
  }

  /** If not, `text` has U+FFFD in place of what could not be read. */
  get isUtf8(): boolean {
    return isUtf8(this.content);
  }

  /** Undefined unless the content is JSON within the limits, whatever type it was declared as. */
  get json(): JsonValue | undefined {
    return this.#plain?.root;
  }

  get isObject(): boolean {
    return this.json?.kind === "object";
  }

  /** All that the body holds under this view's format, as JSON. Paths start here. */
  get fields(): JsonValue | undefined {
    return this.#fields.json?.root;
  }

  /** How many objects and arrays `fields` has. They decide how much memory a tree of it would take. */
  get containers(): number {
    return this.#fields.json?.containers ?? 0;
  }

  /** Why the body fails every criterion of a rule, as a sentence. */
  get whyNoFields(): string | undefined {
    if (this.#format === "json") {
      return this.isObject ? undefined : "The body is not a JSON object, and the source's body_format is json.";
    }
    return this.containers > 0
      ? undefined
      : `The body ${this.#fields.problem ?? "is a single JSON value, with no fields"}.`;
  }

  /** Every value that a path names: none if it is absent, and several through a `*`. */
  all(path: string): IteratorObject<JsonValue, undefined> {
    const known = this.#found.get(path);
    if (known) return known.values();
    const { json, listsAreImplied = false } = this.#fields;
    if (!json) return [].values();
    const [root, rest] = this.#startOf(path, json.root);
    const values = (): Generator<JsonValue, undefined> =>
      select(root, rest, listsAreImplied, () => this.#cutShort.add(path));
    const first = [...values().take(2)];
    // A list can have millions of elements, so they are not kept.
    if (first.length > 1) return values();
    this.#found.set(path, first);
    return first.values();
  }

  /** Whether `all`, read to its end, gave up on a list that was too long. The path may then name more than it gave. */
  wasCutShort(path: string): boolean {
    return this.#cutShort.has(path);
  }

  /** The first value that a path names. */
  at(path: string): JsonValue | undefined {
    return this.all(path).next().value;
  }

  /** The value at a path as text: a string as it is, anything else as compact JSON. */
  textAt(path: string): string | undefined {
    return this.at(path)?.text;
  }

  /** The JSON array at a path, or the body's own array or JSON lines, under either format. Items keep their bytes. */
  listAt(path?: string): JsonValue | undefined {
    const auto = this.as("auto");
    const isJson = this.looksLike === "json" || this.looksLike === "json_lines";
    const lists = !isJson ? [] : path === undefined ? [auto.fields] : [...auto.all(path).take(2)];
    // To take the first of several would lose the others.
    return lists.length === 1 && lists[0]?.kind === "array" ? lists[0] : undefined;
  }

  /** A path that leads into an envelope's message starts again there. */
  #startOf(path: string, root: JsonValue): [root: JsonValue, rest: string] {
    const envelope = this.#format === "auto" && envelopeFor(path);
    if (!envelope) return [root, path];
    if (!this.#messages.has(envelope)) this.#messages.set(envelope, envelope.open(root));
    const message = this.#messages.get(envelope);
    return message ? [message, path.slice(envelope.prefix.length)] : [root, path];
  }

  get #decoded(): Decoded {
    return this.#read.decoded ?? this.#decode(inflated(this.#sent, this.#headers));
  }

  #decode(bytes: Buffer): Decoded {
    const contentType = this.#headers["content-type"] ?? "";
    this.#read.decoded = { contentType, bytes, content: utf8Content(bytes, contentType) };
    return this.#read.decoded;
  }

  get #plain(): Json | undefined {
    this.#read.plain ??= { json: readJson(this.content) };
    return this.#read.plain.json;
  }

  get #fields(): Fields {
    if (this.#format === "json") return { format: this.#plain && "json", json: this.#plain };
    this.#read.auto ??= readFields(this.#decoded, this.#plain);
    return this.#read.auto;
  }
}
