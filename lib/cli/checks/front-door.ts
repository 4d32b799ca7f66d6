/** The app and the API, which on AWS usually stand behind CloudFront. */
import { errorOf, jsonOf } from "../api.ts";
import { type Check, fail, pass, warn } from "./check.ts";

const FORWARDING = "The proxy in front must forward it. On CloudFront, that is the AllViewerExceptHostHeader policy.";

export const gateway: Check = {
  name: "gateway",
  async run(harness) {
    const reply = await harness.visit("/up");
    if (jsonOf<{ status?: string }>(reply)?.status === "ok") return pass(`${harness.api.url} is up.`);
    return fail(
      `/up answered HTTP ${reply.status}, and not as a running gateway does.`,
      "Give the stack's AppUrl output. If this is it, read the api function's log.",
    );
  },
};

export const authorization: Check = {
  name: "authorization",
  needs: "gateway",
  async run(harness) {
    const reply = await harness.api.probe("/sources?limit=1");
    if (reply.status === 200 && jsonOf(reply)) return pass("The API key arrives and is accepted.");
    const message = errorOf(reply)?.message;
    if (message && message === errorOf(await harness.visit("/api/v1/sources"))?.message) {
      return fail("The Authorization header does not reach the API.", FORWARDING);
    }
    return fail(
      message ?? `The API answered HTTP ${reply.status}, without its JSON.`,
      "Check HOOKRAIL_API_KEY. `hookrail api-key` makes a new one.",
    );
  },
};

export const apiErrors: Check = {
  name: "api_errors",
  needs: "authorization",
  async run(harness) {
    const replies = {
      // The same URL that has just answered 200 to the key, so a cache would show here.
      401: await harness.visit("/api/v1/sources?limit=1"),
      403: await harness.api.probe("/session"),
      404: await harness.api.probe("/sources/src_0000000000000000"),
    };
    const changed = Object.entries(replies).filter(([status, reply]) => reply.status !== +status || !errorOf(reply));
    if (changed.length === 0) return pass("401, 403 and 404 come back as the API's own JSON.");
    const seen = changed.map(([status, reply]) => `a ${status} came back as another reply (HTTP ${reply.status})`);
    return fail(`In front of the API, ${seen.join(", and ")}.`, "Turn off error pages and caching for /api/*.");
  },
};

export const cookies: Check = {
  name: "cookies",
  needs: "gateway",
  async run(harness) {
    // The API tells a session that is over from no session at all, which it can only if the cookie arrives.
    const cookie = "hookrail_session=doctor; __Host-hookrail_session=doctor";
    const [without, along] = [
      await harness.visit("/api/v1/sources"),
      await harness.visit("/api/v1/sources", { cookie }),
    ];
    if (errorOf(without)?.message !== errorOf(along)?.message) return pass("Cookies reach the API.");
    return fail("The Cookie header does not reach the API, so nobody can stay signed in.", FORWARDING);
  },
};

export const app: Check = {
  name: "app",
  needs: "gateway",
  async run(harness) {
    const { status, headers } = await harness.visit("/quarantine", { accept: "text/html" });
    if (status !== 200 || !headers.get("content-type")?.includes("text/html")) {
      return warn(
        `A page of the app answered HTTP ${status}.`,
        "Give the stack's AppUrl output. Locally, run `npm run build:app`.",
      );
    }
    if (headers.has("content-security-policy")) return pass("A deep link gives the app, with its security headers.");
    return fail("The app comes without a Content-Security-Policy.", "Let the proxy in front pass response headers on.");
  },
};
