import { AUDIT_KEPT_FOR } from "../../../core/team/audit/event.ts";
import { AuditEvent, AuditQuery } from "../../audit/schema.ts";
import { duration, type Topic, values } from "../topic.ts";

export const audit: Topic = {
  title: "Audit log",
  about: `Each organisation has a log of who did what, which is kept for ${duration(AUDIT_KEPT_FOR)}. No call changes or
    deletes an entry, and no entry holds a setting's value.`,
  operations: {
    "GET /audit_events": `After a crash, an entry can take about two minutes to appear. These leave no entry:

      - Refused calls, dry runs, previews, repeats under an \`Idempotency-Key\`, and saves that change nothing.
      - Traffic: webhooks, published and test events, deliveries, and a listener's polling.
      - Reads, except those of a signing secret.
      - Consequences, such as a job's single events, and pruning.`,
  },
  schemas: [
    {
      of: [AuditEvent],
      about: "One thing that someone did.",
      fields: {
        "actor.type": values("Who did it.", {
          user: "A person who was signed in.",
          api_key: "An API key.",
          tenant: "A tenant's portal token.",
          operator: "`hookrail api-key`, `hookrail login-link`, or a local gateway as it started.",
          stack: "A CDK deployment.",
          system: `The gateway itself. The \`id\` is \`breaker\`, \`gone\` for a receiver's 410, \`handshake\` for a
            provider that sent its secret, or \`expiry\` for an unused listener.`,
        }),
        "actor.name": "The name at the time. It stays after the actor is gone.",
        action: values(
          `The kind of resource and what was done to it, joined by a dot, as in \`source.update\`. A tenant's endpoint
            is logged as its connection and its destination.`,
          {
            source: "`create`, `update` and `delete`. A rotation is an `update`.",
            destination: "The same, `read_secret` and `lift_hold`.",
            connection: `\`create\`, \`update\`, \`delete\` and \`read_secret\`. A change of its status alone is a
              \`pause\`, a \`resume\` or a \`disable\`.`,
            event: "`retry`, `cancel`, `erase`, `bulk_retry`, `bulk_replay`, `bulk_cancel` and `bulk_erase`.",
            quarantined_webhook: "`release`, `delete`, `bulk_release` and `bulk_delete`.",
            job: "`stop`.",
            tenant: "`create`, `update` and `erase`.",
            portal_session: "`create` and `revoke`.",
            organisation: "`create`, `update` and `transfer`.",
            project: "`create`, `update` and `delete`.",
            member: "`create`, `update` and `delete`.",
            user: "`update`, when the first owner links a GitHub account.",
            invitation: "`create`, `accept` and `revoke`.",
            api_key: "`create` and `revoke`.",
            session: "`create`, in each of the person's organisations, and `delete`.",
            login_link: "`create`.",
            alert_webhook: "`update`, `delete`, `test`, and `read_secret` at most once an hour for each actor.",
            event_type: "`update`.",
            event_log: "`update`.",
            portal_settings: "`update`.",
            retention: "`update`.",
          },
        ),
        resource_id: "The id of what it was done to. For a bulk action, the id of its job.",
        project_id: "Null for what belongs to the whole organisation.",
        fields: "The names of the fields that changed, or of a bulk job's filters.",
      },
    },
    {
      of: [AuditQuery],
      fields: {
        project_id: "Only what was done in this project.",
        actor: "Only what this actor did: its id, its type, or a part of its name, in any letter case.",
        action: "Only this action, or either half of one: `source.update`, `source` or `update`.",
        resource_id: "Only what was done to the record with this id.",
      },
    },
  ],
};
