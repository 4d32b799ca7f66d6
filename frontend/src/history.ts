import { createBrowserHistory } from "@tanstack/react-router";

/** The browser history that the admin app's router and the portal, which has no router, both navigate with. */
export const history = createBrowserHistory();
