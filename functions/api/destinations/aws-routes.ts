import { parseTarget } from "../../core/config/aws-target.ts";
import { found } from "../../core/platform/refusal.ts";
import { allowedFor } from "../../core/transports/aws/allowlist.ts";
import { targetPolicy, trustPolicy } from "../../core/transports/aws/policy.ts";
import { route } from "../http/route.ts";
import * as Schema from "./aws-schema.ts";

export const awsRoutes = [
  route({
    methods: ["GET"],
    path: "/aws_access",
    permission: "editor",
    summary: "Read which AWS roles and targets the project may use, and the policies that they need",
    query: Schema.AwsAccessQuery,
    reply: Schema.AwsAccessReply,
    async handle({ project, query }) {
      const { roles, targets, principals } = await allowedFor(project);
      const target = parseTarget(query.arn ?? "");
      return {
        aws_access: {
          assumes_roles: !project.runtime.settings.isLocal,
          roles,
          targets,
          policy: typeof target === "string" ? null : { ...targetPolicy(target) },
          trust_policy: roles.length > 0 ? { ...trustPolicy(principals, project.id) } : null,
        },
      };
    },
  }),
  route({
    methods: ["GET"],
    path: "/destinations/{id}/access",
    permission: "editor",
    summary: "Check the access to an AWS target, without sending to it",
    reply: Schema.AccessCheckReply,
    async handle({ project, id }) {
      const destination = found(await project.destinations.get(id), "Destination");
      if (!destination.arn)
        return {
          access: {
            status: "unknown" as const,
            message: "Only a destination with an arn can be checked without sending.",
          },
        };
      const { checkAccess } = await import("../../core/transports/aws/transport.ts");
      return { access: await checkAccess(project, destination) };
    },
  }),
];
