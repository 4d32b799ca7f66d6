import type { Route } from "../route.ts";

export const listenerRoutes: Route[] = [];
