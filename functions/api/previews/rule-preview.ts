import pMap from "p-map";
import type { Source } from "../../core/config/source.ts";
import { type Subscription, skipReason } from "../../core/events/routing.ts";
import { readsBody } from "../../core/events/rules/stored.ts";
import { searchEvents } from "../../core/history/search.ts";
import type { ShownEvent } from "../../core/history/shown.ts";
import { viewOf } from "../../core/message/body-view.ts";
import { MissingObjectError } from "../../core/platform/bucket.ts";
import { isoTime, SECOND } from "../../core/platform/clock.ts";
import { found } from "../../core/platform/refusal.ts";
import type { Project } from "../../core/project.ts";
import { checkEventTypes } from "../connections/subscriptions.ts";
import { route } from "../http/route.ts";
import { ruleFor } from "../rules/input.ts";
import * as Schema from "./rule-schema.ts";

const EVENTS = 50;

/** How many of the project's events are searched for the source's. The app asks again after each pause in typing. */
export const SCAN_LIMIT = 10_000;

/** No further event is begun after this long, since an API call must answer within 29 seconds. */
const TIME_LIMIT = 20 * SECOND;

/** Each body can inflate to 16 MiB. */
const CONCURRENCY = 4;

export const rulePreviewRoute = route({
  methods: ["POST"],
  path: "/sources/{id}/rule_preview",
  permission: "editor",
  idempotency: "none",
  summary: `Show which of a source's latest ${EVENTS} events a connection with this rule would get`,
  body: { schema: Schema.RulePreviewRequest },
  reply: Schema.RulePreviewReply,
  async handle({ project, id, body }) {
    const deadline = project.now() + TIME_LIMIT;
    const source = found(await project.sources.get(id), "Source");
    if (body.event_types) checkEventTypes(source, body.event_types);
    const rule = ruleFor(project, source, body.routing_rule ?? {});
    const eventTypes = body.event_types ?? undefined;

    const { items, next } = await searchEvents(
      project,
      { sourceId: id, from: source.createdAt },
      { limit: EVENTS, descending: true, scanLimit: SCAN_LIMIT },
    );
    const tried = await pMap(
      items,
      async (shown) => {
        if (project.now() > deadline) return [];
        const { event } = shown;
        const tenant = body.tenant === undefined ? event.tenant : (body.tenant ?? undefined);
        const reason = await reasonFor(project, source, { status: "active", rule, eventTypes, tenant }, shown);
        const about = { type: event.type ?? null, received_at: isoTime(event.receivedAt) };
        return [{ id: event.id, matches: reason === undefined, reason: reason ?? null, ...about }];
      },
      { concurrency: CONCURRENCY },
    );
    const events = tried.flat();
    return { events, truncated: events.length < (next === undefined ? items.length : EVENTS) };
  },
});

async function reasonFor(
  project: Project,
  source: Source,
  subscription: Subscription,
  { event, item }: ShownEvent,
): Promise<string | undefined> {
  try {
    const body = subscription.rule && readsBody(subscription.rule) ? await project.events.body(item) : Buffer.alloc(0);
    return await skipReason(subscription, event, viewOf(source, { headers: event.headers, body }));
  } catch (error) {
    if (error instanceof MissingObjectError) return "The event's body is missing from storage.";
    throw error;
  }
}
