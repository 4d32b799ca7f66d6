import { found } from "../../core/domain/refusal.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/retention.ts";

export const retentionRoutes = [
  route({
    methods: ["GET"],
    path: "/retention",
    permission: "admin",
    summary: "Read how long the organisation keeps events",
    reply: Schema.RetentionReply,
    async handle({ organisation }) {
      return { retention: { days: found(await organisation.read(), "Organisation").retentionDays } };
    },
  }),
  route({
    methods: UPDATE,
    path: "/retention",
    permission: "admin",
    summary: "Change how long the organisation keeps events, those already stored included",
    body: { schema: Schema.RetentionInput, wrapper: "retention" },
    reply: Schema.RetentionReply,
    async handle({ organisation, body }) {
      const changed = await organisation.change((current) => ({ ...current, retentionDays: body.days }));
      return { retention: { days: found(changed, "Organisation").retentionDays } };
    },
  }),
];
