import { inbound } from "../../core/admission/receive.ts";
import { verificationsAt } from "../../core/admission/release.ts";
import { quarantinedOf } from "../../core/events/quarantine-store.ts";
import { found } from "../../core/platform/refusal.ts";
import { comparisonsOf, likelyCauses } from "../../core/providers/diagnosis.ts";
import { verify } from "../../core/providers/verification.ts";
import { route } from "../http/route.ts";
import { DiagnosisReply } from "./schema.ts";

export const diagnosisRoutes = [
  route({
    methods: ["GET"],
    path: "/quarantined_webhooks/{id}/diagnosis",
    permission: "viewer",
    summary: "Show what a refused request's signature is compared with",
    reply: DiagnosisReply,
    async handle({ project, id }) {
      const item = found(await project.quarantine.get(id), "Quarantined webhook");
      const held = quarantinedOf(item);
      const source = found(await project.sources.get(held.sourceId), "Source");
      const request = inbound(project, held, await project.events.body(item), held.receivedAt, held.digests);
      const candidates = verificationsAt(project, source, held.receivedAt);
      const checks = await Promise.all(
        candidates.map(async (each) => ({ verification: each, verdict: await verify(project, each, request) })),
      );
      const passing = checks.find(({ verdict }) => verdict.outcome !== "refused");
      const { verification, verdict } = found(passing ?? checks[0], "Source");
      const problem = held.damaged ? held.reason : verdict.outcome === "refused" ? verdict.reason : null;
      const isVerified = Boolean(verification.provider ?? verification.secret);
      return {
        diagnosis: {
          problem,
          comparisons: isVerified ? comparisonsOf(verification, request) : [],
          likely_causes: problem ? likelyCauses(verification, request) : [],
        },
      };
    },
  }),
];
