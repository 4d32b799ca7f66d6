import { z } from "zod";
import { Body, following, inBulk, Listed, Request, RequestFilters } from "../events/schema.ts";
import { NextCursor, paging, Time } from "../http/schema.ts";

export const Quarantined = z.object({ ...Request, reason: z.string() });
export const QuarantineQuery = z.strictObject({ ...RequestFilters, ...paging("qrn"), ...following("qrn") });
export const ListedQuarantined = Quarantined.extend(Listed);
export const QuarantineList = z.object({
  quarantined_webhooks: z.array(ListedQuarantined),
  as_of: Time,
  searched_to: Time.nullable(),
  next_cursor: NextCursor,
});
export const ReleaseReply = z.object({
  event_id: z.string().nullable(),
});
export const QuarantinedReply = z.object({ quarantined_webhook: Quarantined.extend(Body) });
export const BulkRequests = z.strictObject({ ...RequestFilters, ...inBulk("qrn") });

export const Diagnosis = z.object({
  problem: z.string().nullable(),
  comparisons: z.array(
    z.object({
      header: z.string(),
      method: z.string(),
      signed: z.array(z.object({ part: z.string(), value: z.string() })),
      received: z.array(z.string()),
    }),
  ),
  likely_causes: z.array(z.string()),
});

export const DiagnosisReply = z.object({ diagnosis: Diagnosis });
