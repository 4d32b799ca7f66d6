/** The client's types, under the names that the app uses. */
import type * as Api from "../../../lib/client/index.ts";

export type {
  AlertMailReply,
  AlertWebhook,
  ApiKey,
  Attempt,
  AuditEvent,
  AwsAccessReply,
  Connection,
  Delivery,
  Destination,
  Diagnosis,
  DryRunReply,
  Event,
  EventDetail,
  Invitation,
  Job,
  ListedDelivery,
  ListedEvent,
  Member,
  Metrics,
  PortalSettings,
  PreviewReply,
  Project,
  Provider,
  PruningReply,
  RetentionReply,
  RulePreviewReply,
  SecretReply,
  Session,
  Source,
  Tenant,
  TenantAttempt,
  TenantDelivery,
  TenantEvent,
} from "../../../lib/client/index.ts";

export type SourceInput = Api.SourceUpdate;
export type DestinationInput = Api.DestinationUpdate;
export type AccessCheck = Api.AccessCheckReply["access"];
export type ConnectionInput = Api.ConnectionUpdate;
export type Backlog = Api.BacklogReply["backlog"];
export type EventFilters = Partial<Record<keyof Omit<Api.BulkEvents, "ids" | "dry_run">, string>>;
export type BodyView = Api.BodyViewReply["view"];
export type Quarantined = Api.ListedQuarantined;
export type QuarantinedDetail = Api.QuarantinedReply["quarantined_webhook"];
export type Overview = Api.OverviewReply["overview"];
export type TestAlert = Api.TestAlertReply["alert"];
export type Organisation = Api.Session["organisations"][number];
export type PortalSession = Api.TenantPortalSessionReply["portal_session"];
export type Endpoint = Api.TenantEndpoint;
export type EndpointInput = Api.TenantEndpointUpdate;
export type TenantEventReply = Api.TenantEventDetailReply;
export type TenantMetrics = Api.TenantMetricsReply["metrics"];
export type Replay = Api.TenantReplay;
/** Only a tenant's list, which spans sources, has `source_id`. */
export type EventType = Api.EventTypeEntry & { source_id?: string };
export type EventTypeList = Api.TenantEventTypeList;
