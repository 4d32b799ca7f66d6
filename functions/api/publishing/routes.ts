import { eventStatus } from "../../core/deliveries/delivery.ts";
import { identityOf } from "../../core/events/identity-store.ts";
import { eventOf } from "../../core/events/store.ts";
import { MAX_BODY_BYTES } from "../../core/message/body-view.ts";
import { readJson } from "../../core/message/json.ts";
import { found } from "../../core/platform/refusal.ts";
import { findEvent, presentEvent } from "../events/presenter.ts";
import { EventReply } from "../events/schema.ts";
import { fieldAsSent } from "../http/as-sent.ts";
import { idempotencyKey, keyUsedOtherwise } from "../http/idempotency.ts";
import { KEY_LIFE } from "../http/keyed-call-store.ts";
import { route } from "../http/route.ts";
import { dataOf, publish, testData } from "./publish.ts";
import * as Schema from "./schema.ts";

export const publishingRoutes = [
  route({
    methods: ["POST"],
    path: "/sources/{id}/events",
    permission: "editor",
    idempotency: "own",
    audit: "none",
    summary: "Publish an application's own event",
    body: { schema: Schema.Publication, wrapper: "event", maxBytes: MAX_BODY_BYTES },
    status: 202,
    reply: EventReply,
    async handle({ project, role, id, body, text, c }) {
      const key = idempotencyKey(c);
      const once = key === undefined ? undefined : identityOf(["publish", id, key], KEY_LIFE);
      const labels = { type: body.type, tenant: body.tenant ?? undefined };
      const data = fieldAsSent(text, "event", "data");
      const { entry, ...admitted } = await publish(project, id, labels, String(data?.bytes), { once });
      if (entry) {
        const event = eventOf(entry.item);
        return { event: presentEvent(role, { event, status: eventStatus(event, entry.deliveries) }) };
      }

      const shown = await findEvent(project, admitted.id);
      const first = dataOf(admitted.id, body.type, await project.events.body(shown.item));
      const isSame = shown.event.type === body.type && readJson(Buffer.from(first))?.root.compact === data?.compact;
      if (!isSame || shown.event.tenant !== labels.tenant) throw keyUsedOtherwise();
      c.header("idempotent-replayed", "true");
      return { event: presentEvent(role, shown) };
    },
  }),
  route({
    methods: ["POST"],
    path: "/sources/{id}/test",
    permission: "editor",
    audit: "none",
    summary: "Make a test event, which skips verification and dedupe",
    body: { schema: Schema.TestEvent, wrapper: "event" },
    status: 201,
    reply: EventReply,
    async handle({ project, role, id, callId, body }) {
      const source = found(await project.sources.get(id), "Source");
      const type = body.type ?? source.eventTypes?.[0] ?? "hookrail.test";
      const data = await testData(project, id, type);
      const labels = { type, tenant: body.tenant ?? undefined, test: true } as const;
      const admitted = await publish(project, id, labels, data, { once: identityOf(["test", callId], KEY_LIFE) });
      return { event: presentEvent(role, await findEvent(project, admitted.id)) };
    },
  }),
];
