import { searchAmong, searchEvents } from "../../core/history/search.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { found } from "../../core/platform/refusal.ts";
import { route } from "../http/route.ts";
import { filterOf } from "./filter.ts";
import { searchedTo, toRecheck } from "./following.ts";
import {
  bodyFor,
  download,
  findEvent,
  presentBody,
  presentDeliveries,
  presentEvent,
  presentListed,
} from "./presenter.ts";
import * as Schema from "./schema.ts";

export const eventRoutes = [
  route({
    methods: ["GET"],
    path: "/events",
    permission: "viewer",
    summary: "List events, newest first",
    query: Schema.EventQuery,
    reply: Schema.EventList,
    async handle({ project, role, query }) {
      const { limit, since, cursor: after, scan_limit: scanLimit } = query;
      const filter = { ...filterOf(query), masksTokens: role === "viewer" };
      const earlier = toRecheck(query);
      const asOf = project.now();
      const page = await searchEvents(project, { ...filter, since }, { after, limit, scanLimit, descending: true });
      const rechecked = await searchAmong(project, filter, page.next === undefined ? earlier : []);
      return {
        events: await Promise.all(
          [...page.items, ...rechecked.items].map((each) => presentListed(role, project, each)),
        ),
        unfinished: [...page.unfinished, ...rechecked.unfinished],
        as_of: isoTime(asOf),
        searched_to: searchedTo(page.next),
        next_cursor: page.next ?? null,
      };
    },
  }),
  route({
    methods: ["GET"],
    path: "/events/{id}",
    permission: "viewer",
    summary: "Read an event, with its body and deliveries",
    reply: Schema.EventDetailReply,
    async handle({ project, role, id }) {
      const shown = await findEvent(project, id);
      const [body, skips] = await Promise.all([bodyFor(role, project, shown.item), project.events.skips(shown.item)]);
      // A replay can reach a connection that was skipped at first.
      const reached = new Set(shown.deliveries.map(({ connectionId }) => connectionId));
      const skipped = skips
        .filter(({ connectionId }) => !reached.has(connectionId))
        .map(({ connectionId, reason }) => ({ connection_id: connectionId, reason }));
      const event = { ...presentEvent(shown), deliveries: await presentDeliveries(project, shown), skipped };
      return { event: { ...event, ...presentBody(body, event) } };
    },
  }),
  route({
    methods: ["GET"],
    path: "/events/{id}/body",
    permission: "viewer",
    summary: "Download an event's exact bytes",
    status: 200,
    async handle({ project, role, id, c }) {
      return download(c, id, await bodyFor(role, project, found(await project.events.get(id), "Event")));
    },
  }),
];
