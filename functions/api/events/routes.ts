import { searchAmong, searchEvents } from "../../core/history/search.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { found } from "../../core/platform/refusal.ts";
import { route } from "../http/route.ts";
import { presentDetails, withDetails } from "./details.ts";
import { filterOf } from "./filter.ts";
import { searchedTo, toRecheck } from "./following.ts";
import { bodyFor, download, findEvent, presentEvent, presentListed } from "./presenter.ts";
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
      const shown = [...page.items, ...rechecked.items];
      const events = await Promise.all(shown.map((each) => presentListed(role, project, each)));
      return {
        events: query.include ? await withDetails(role, project, shown, events) : events,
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
      const event = presentEvent(role, shown);
      return { event: { ...event, ...(await presentDetails(role, project, shown, event)) } };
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
