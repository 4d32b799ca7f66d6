import { z } from "zod";
import { EventType, Tenant } from "../http/schema.ts";

export const Publication = z.strictObject({
  type: EventType,
  data: z.unknown().refine((data) => data !== undefined, "is required"),
  tenant: Tenant.nullable().optional(),
});

export const TestEvent = z.strictObject({ type: EventType.optional(), tenant: Tenant.nullable().optional() });
