/** A document's entries are what the API takes to create each record, so a new setting needs nothing here. */
import { z } from "zod";
import { EventTypeInput } from "../catalogue/schema.ts";
import { ConnectionCreate } from "../connections/schema.ts";
import { DestinationCreate } from "../destinations/schema.ts";
import { clearable, EventType, label, line } from "../http/schema.ts";
import { SourceCreate } from "../sources/schema.ts";
import { KEY, KEY_PROBLEM } from "./management.ts";

export const KINDS = ["source", "destination", "connection"] as const;
export type Kind = (typeof KINDS)[number];

/** Every call checks the whole document, and must then have time left to change something. */
export const MAX_ENTRIES = 1000;

export const SourceEntry = SourceCreate.omit({ key: true }).extend({
  catalogue: z.record(EventType, EventTypeInput).nullable().optional(),
});

export const DestinationEntry = DestinationCreate.omit({ key: true });

/** The key of another record. */
const Reference = label(100);

export const ConnectionEntry = z.strictObject({
  source: Reference,
  destination: Reference,
  ...ConnectionCreate.omit({ key: true, source_id: true, destination_id: true, reply_source_id: true }).shape,
  reply_source: clearable(Reference),
});

export const ENTRIES = { source: SourceEntry, destination: DestinationEntry, connection: ConnectionEntry };

/** The entries are checked one by one, since a mask in one stands for what its record has stored. */
const Section = z
  .record(z.string().regex(KEY, KEY_PROBLEM), z.record(z.string(), z.unknown()))
  .refine((entries) => Object.keys(entries).length <= MAX_ENTRIES, `can have at most ${MAX_ENTRIES} entries`)
  .nullable()
  .optional();

export const Document = z.strictObject({ sources: Section, destinations: Section, connections: Section });
export type Document = z.output<typeof Document>;

export const ConfigurationReply = z.object({
  configuration: Document,
  unkeyed: z.array(z.string()),
});

export const ConfigurationInput = z.strictObject({
  configuration: z.record(z.string(), z.unknown()),
  dry_run: z.boolean().optional(),
  prune: z.boolean().optional(),
  manager: line().optional(),
  take_over: z.boolean().optional(),
});

const Subject = { kind: z.enum(KINDS), key: z.string(), id: z.string() };

export const Change = z.object({
  action: z.enum(["create", "update", "delete"]),
  ...Subject,
  id: z.string().optional(),
  fields: z.array(z.string()),
  diff: z.record(z.string(), z.object({ from: z.unknown(), to: z.unknown() })).optional(),
  note: z.string().optional(),
});
export type Change = z.output<typeof Change>;

export const Kept = z.object({ ...Subject, reason: z.string() });
export type Kept = z.output<typeof Kept>;

export const ApplyReply = z.object({
  changes: z.array(Change),
  kept: z.array(Kept),
  complete: z.boolean(),
});
