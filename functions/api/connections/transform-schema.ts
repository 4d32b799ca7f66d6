import { z } from "zod";
import { hasDistinctNames, TOO_LONG } from "../http/schema.ts";

export const MAX_TRANSFORM_BYTES = 64 * 1024;
export const MAX_ENV_BYTES = 16 * 1024;

export const TransformCode = z
  .string()
  .refine((code) => Buffer.byteLength(code) <= MAX_TRANSFORM_BYTES, "must be at most 64 KB");

const EnvName = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,99}$/, "must be up to 100 letters, digits and _, and not start with a digit");

/** An unset variable arrives as a blank, and would sign with an empty key. */
const EnvValue = z
  .string()
  .trim()
  .min(1)
  .max(MAX_ENV_BYTES, TOO_LONG)
  .refine((value) => value.isWellFormed(), "must be valid Unicode");

export const TransformEnv = z
  .record(EnvName, EnvValue)
  .refine((env) => Buffer.byteLength(JSON.stringify(env)) <= MAX_ENV_BYTES, "must be at most 16 KB")
  .refine(hasDistinctNames, "has two names that differ only in letter case");
