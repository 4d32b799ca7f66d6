/** The fields by which a configuration document knows a source, a destination or a connection. */
import { z } from "zod";
import type { Configuration } from "../../core/config/configuration.ts";
import { invalid } from "../../core/platform/refusal.ts";
import { patched } from "../http/patch.ts";
import { clearable } from "../http/schema.ts";

export const DEFAULT_MANAGER = "configuration";

export const KEY = /^[A-Za-z\d][\w.-]{0,99}$/;
export const KEY_PROBLEM = "must be up to 100 letters, digits, dots, - and _, and start with a letter or a digit";

/** A record that is being replaced leaves its key to its successor, and goes by this one until it is deleted. */
export function setAside(key: string, id: string): string {
  return `${key}~${id}`;
}

export function withoutSuffix(key: string): string {
  return key.replace(/~\w{1,40}$/, "");
}

export const keyInput = {
  key: clearable(
    z
      .string()
      .trim()
      .refine((key) => KEY.test(withoutSuffix(key)), KEY_PROBLEM),
  ),
};

export const managementOutput = {
  key: z.string().nullable(),
  manager: z.string().nullable(),
  retiring: z.boolean(),
};

/** Only an apply gives a `manager`. */
export interface Managed {
  key?: string | null;
  manager?: string;
}

type Management = Pick<Configuration, "key" | "manager" | "adopted" | "retiredAt" | "rev">;

/** `isOutside` says that the record is a listener's or a tenant's. */
export function managementOf(current: Management, given: Managed, isOutside = false): Management {
  const key = patched(given.key, current.key);
  if (key === current.key && !given.manager) return {};
  if (key && isOutside) throw invalid("key", "does not apply to a listener or to a tenant's endpoint");
  const isAdopted = current.manager
    ? current.manager === given.manager && current.adopted && !current.retiredAt
    : given.manager && current.rev !== undefined;
  return { key, manager: given.manager, adopted: isAdopted ? true : undefined, retiredAt: undefined };
}

export function presentManagement(record: Management): z.output<z.ZodObject<typeof managementOutput>> {
  return { key: record.key ?? null, manager: record.manager ?? null, retiring: record.retiredAt !== undefined };
}
