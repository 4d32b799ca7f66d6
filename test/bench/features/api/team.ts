/** Sessions, members, projects, keys and alerts. */
import { Members } from "../../../../functions/core/team/member-store.ts";
import { mintLoginLink } from "../../../../functions/core/team/operator.ts";
import { Organisation } from "../../../../functions/core/team/organisation-store.ts";
import { User } from "../../../../functions/core/team/user-store.ts";
import { inParallel, range } from "../../../support/samples.ts";
import { word } from "../inputs.ts";
import type { Scenario } from "../stage.ts";

export const team: Scenario = {
  via: "API",
  name: "team",
  sizes: [2, 20, 200],
  unit: "of each",
  async run({ call, timeCall, as, receiver, deployment: { runtime, url, clock } }, size) {
    const members = new Members(await Organisation.first(runtime));
    // People join only through GitHub, so these are put in as a sign-in would.
    const people = await inParallel(size, async (index) => {
      const [user, email] = [await User.forGitHub(runtime, index + 1), `${word(index)}${index}@example.com`];
      await user.saveGitHub({ id: index + 1, login: word(index) }, [email]);
      await members.admit(user.id, { role: "admin", grants: [], email }, clock.now());
      return user.id;
    });
    for (const index of range(size - 1)) {
      await call("POST /projects", { name: `${word(index)} ${index}` });
      await call("POST /api_keys", { name: word(index) });
      await call("POST /invitations", { email: `invited${index}@example.com`, role: "admin" });
    }

    const { project } = await timeCall("POST /projects", { name: "New" });
    const { api_key: key } = await timeCall("POST /api_keys", { name: "New" });
    const { invitation } = await timeCall("POST /invitations", { email: "new@example.com", role: "admin" });
    for (const list of ["projects", "api_keys", "invitations", "members"]) await timeCall(`GET /${list}`);
    await timeCall("POST /invitations/lookup", { token: invitation.url.split("/").at(-1) }, { reads: 1 });
    await timeCall("GET /projects/{id}", { id: project.id });
    await timeCall("PATCH /projects/{id}", { id: project.id, name: "Renamed" });
    await timeCall("GET /members/{id}", { id: people[0] });
    await timeCall("PATCH /members/{id}", { id: people[0], role: "member", grants: [] });
    await timeCall("DELETE /members/{id}", { id: people[0] });
    for (const [list, { id }] of Object.entries({ projects: project, api_keys: key, invitations: invitation })) {
      await timeCall(`DELETE /${list}/{id}`, { id });
    }
    const { organisation } = await timeCall("GET /organisation");
    await timeCall("PATCH /organisation", { name: "Renamed" });

    await timeCall("PUT /alert_webhook", { url: receiver.url });
    await timeCall("GET /alert_webhook");
    await timeCall("POST /alert_webhook/test", {}, { reads: 1, sends: 1 });
    await timeCall("DELETE /alert_webhook");
    await timeCall("GET /alert_mail", {}, { reads: size });

    const owner = as({ fetch: withCookies(url) });
    const session = { reads: size, writes: 1 };
    await owner.timeCall("GET /sign_in", {}, { reads: 0 });
    await owner.timeCall("POST /session", { token: (await mintLoginLink(runtime)).split("#token=")[1] }, session);
    await owner.timeCall("GET /session", {}, { reads: size });
    await owner.timeCall("POST /organisations", { name: "Second" });
    await owner.timeCall("PATCH /session", { organisation_id: organisation.id }, session);
    await owner.timeCall("POST /organisation/ownership_transfer", { member_id: people[1] });
    await owner.timeCall("DELETE /organisation/membership");
    await owner.timeCall("DELETE /session");
  },
};

/** A `fetch` that keeps its cookie and names its origin, as a browser does. */
function withCookies(origin: string) {
  let cookie = "";
  return async (url: string, init: RequestInit) => {
    const reply = await fetch(url, { ...init, headers: { ...Object.fromEntries(init.headers), origin, cookie } });
    cookie = reply.headers.getSetCookie()[0]?.split(";")[0] ?? cookie;
    return reply;
  };
}
