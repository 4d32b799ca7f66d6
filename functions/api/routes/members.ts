import { found, Refusal } from "../../core/domain/refusal.ts";
import { Members } from "../../core/store/members.ts";
import { rightsFrom } from "../grant-input.ts";
import { filteredPage, isNamed } from "../paging.ts";
import { route, UPDATE } from "../route.ts";
import * as Schema from "../schemas/teams.ts";
import { presentMember } from "../team-views.ts";

export const memberRoutes = [
  route({
    methods: ["GET"],
    path: "/members",
    permission: "admin",
    summary: "List members",
    query: Schema.MemberQuery,
    reply: Schema.MemberList,
    async handle({ organisation, query }) {
      const { items, next_cursor } = await filteredPage(
        query,
        (after) => new Members(organisation).after(after),
        async (member) => {
          const shown = await presentMember(organisation, member);
          return isNamed(query.name, shown.name) ? shown : undefined;
        },
      );
      return { members: items, next_cursor };
    },
  }),
  route({
    methods: ["GET"],
    path: "/members/{id}",
    permission: "admin",
    summary: "Read a member",
    reply: Schema.MemberReply,
    async handle({ organisation, id }) {
      return { member: await presentMember(organisation, found(await new Members(organisation).get(id), "Member")) };
    },
  }),
  route({
    methods: UPDATE,
    path: "/members/{id}",
    permission: "admin",
    summary: "Change a member's role, or replace their grants",
    body: { wrapper: "member", resource: Schema.Member, schema: Schema.MemberUpdate },
    reply: Schema.MemberReply,
    async handle({ organisation, id, body }) {
      const members = new Members(organisation);
      await requireOrdinary(members, id);
      await members.change(id, (current) => rightsFrom(organisation, body, current));
      return { member: await presentMember(organisation, found(await members.get(id), "Member")) };
    },
  }),
  route({
    methods: ["DELETE"],
    path: "/members/{id}",
    permission: "admin",
    summary: "Remove a member",
    async handle({ organisation, id }) {
      const members = new Members(organisation);
      await requireOrdinary(members, id);
      await members.remove(id);
    },
  }),
];

async function requireOrdinary(members: Members, id: string): Promise<void> {
  if (found(await members.get(id), "Member").role === "owner") {
    throw new Refusal("forbidden", "The owner cannot be changed or removed, except by transferring the ownership.");
  }
}
