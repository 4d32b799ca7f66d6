import { isFailing, troubledConnections } from "../../core/deliveries/troubled.ts";
import { presentConnection } from "../connections/presenter.ts";
import { route } from "../http/route.ts";
import { OverviewReply } from "./schema.ts";

export const MAX_COUNTED = 100;
export const MAX_LISTED = 10;

export const overviewRoutes = [
  route({
    methods: ["GET"],
    path: "/overview",
    permission: "viewer",
    summary: "Learn whether the project is set up, and which connections need attention",
    reply: OverviewReply,
    async handle({ project, role }) {
      const [sources, destinations, connections, page] = await Promise.all([
        project.sources.hasAny(),
        project.destinations.hasAny(),
        project.connections.hasAny(),
        troubledConnections(project, undefined, MAX_COUNTED),
      ]);
      const healths = await Promise.all(page.items.map(({ id }) => project.health.get(id)));
      const failing = page.items.filter((connection, index) => isFailing(connection, healths[index]));
      const paused = page.items.filter((connection) => connection.status === "paused");
      const listed = await Promise.all(
        [...new Set([...failing, ...paused])].slice(0, MAX_LISTED).map((each) => project.routeOf(each)),
      );
      const troubled = await Promise.all(
        listed.flatMap((whole) => (whole ? presentConnection(project, role, whole) : [])),
      );
      const counts = { failing: failing.length, paused: paused.length, truncated: page.next !== undefined };
      return { overview: { sources, destinations, connections, troubled, ...counts } };
    },
  }),
];
