import { searchDeliveries } from "../../core/history/search-deliveries.ts";
import { filterOf } from "../events/filter.ts";
import { searchedTo } from "../events/following.ts";
import { presentDeliveries, presentListed } from "../events/presenter.ts";
import * as Schema from "../events/schema.ts";
import { route } from "../http/route.ts";

export const deliveryRoutes = [
  route({
    methods: ["GET"],
    path: "/deliveries",
    permission: "viewer",
    summary: "List deliveries, such as those behind a metric, newest event first",
    query: Schema.DeliveryQuery,
    reply: Schema.DeliveryList,
    async handle({ project, role, query }) {
      const filter = { ...filterOf(query), masksTokens: role === "viewer" };
      const { items, next } = await searchDeliveries(project, filter, { after: query.cursor, limit: query.limit });
      const rows = items.map(async ({ shown, deliveries }) => {
        const event = await presentListed(role, project, shown);
        const presented = await presentDeliveries(project, { event: shown.event, deliveries });
        return presented.map((delivery) => ({ ...delivery, event }));
      });
      return {
        deliveries: (await Promise.all(rows)).flat(),
        searched_to: searchedTo(next?.eventId),
        next_cursor: next ? [next.eventId, next.connectionId].filter(Boolean).join(".") : null,
      };
    },
  }),
];
