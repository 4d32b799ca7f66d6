/** Turns the filters of a list or of a bulk call into what a search takes. */
import type { z } from "zod";
import { storedRule } from "../../core/events/rules/stored.ts";
import type { EventFilter } from "../../core/history/filter.ts";
import { invalid } from "../../core/platform/refusal.ts";
import { checkTimeRange } from "../http/times.ts";
import type * as Schema from "./schema.ts";

export function filterOf(given: z.output<typeof Schema.BulkEvents>): EventFilter {
  const { from, to } = given;
  checkTimeRange(given);
  if (given.delivery_status && !given.on_connection) throw invalid("delivery_status", "needs on_connection");
  return {
    eventId: given.event_id,
    ids: given.ids,
    batchId: given.batch_id,
    sourceId: given.source_id,
    status: given.status,
    type: given.type,
    tenant: given.tenant,
    key: given.key,
    webhookId: given.webhook_id,
    text: given.q,
    rule: given.rule && storedRule(given.rule),
    from,
    to,
    connectionId: given.on_connection,
    deliveryStatus: given.delivery_status,
    outcome: given.outcome,
    sentTo: given.sent_to,
  };
}
