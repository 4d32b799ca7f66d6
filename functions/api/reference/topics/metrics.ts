import * as Schema from "../../metrics/schema.ts";
import { MetricsReply as TenantMetrics, TenantMetricsQuery } from "../../tenants/schema.ts";
import { type Topic, values } from "../topic.ts";

const OUTCOMES = {
  delivered: "Deliveries whose latest attempt succeeded.",
  failed: "Deliveries that are dead or whose latest attempt failed, also while they wait for a retry.",
  pending: "Other deliveries that are queued, held or being sent.",
  success_rate: "`delivered` ÷ (`delivered` + `failed`), from 0 to 1. Null if both are zero.",
};

const WINDOW = values("The time that is covered.", {
  "24h": "This hour and the 23 before it.",
  "7d": "Today and the 6 days before it, in UTC.",
  "30d": "Today and the 29 days before it, in UTC.",
});

const TOTALS = {
  ...OUTCOMES,
  events_received: "Stored events, duplicates and test events included. Quarantined requests are not events.",
  window: WINDOW,
  bucket: "Whether each point of `series` is an `hour` or a `day`.",
  from: "The start of the window.",
  to: "The end of the window, which is now.",
  series: "The same figures for each hour or day, oldest first, with empty points included. The last is still filling.",
};

export const metrics: Topic = {
  title: "Metrics",
  about: `A delivery counts once, by its latest attempt, in the hour and the day in which its event arrived. So a retry
    that succeeds on Friday turns one of Monday's failures into a success. A delivery that was cancelled before any
    attempt does not count, nor does a listener's. Retention changes no figure.`,
  operations: {
    "GET /metrics": `A change shows within about a minute on AWS, and within seconds locally. To list what a figure
      counts, give the reply's \`from\` and \`to\` to \`GET /deliveries\`, with \`outcome\`, \`on_connection\` or
      \`sent_to\`.`,
  },
  schemas: [
    {
      of: [Schema.Metrics, Schema.MetricsPoint, Schema.ConnectionMetrics, Schema.MetricsQuery, TenantMetricsQuery],
      about: "A project's delivery health over a window of time.",
      fields: {
        ...TOTALS,
        sort: values("The order of `connections`.", {
          failures: "Most failures first.",
          volume: "Most deliveries first.",
          success_rate: "Lowest rate first.",
        }),
        limit: "The most rows in `connections`, and in `destinations`.",
        start: "The start of the hour or the UTC day in which the events arrived.",
        connections: "A row for each connection that has deliveries in the window.",
        total: "`delivered`, `failed` and `pending` together.",
        deleted: "True if the connection is gone. Only its source can still be named.",
        destinations: "The latency of each destination, slowest `p95_ms` first.",
        truncated:
          "True if rows are left out of `connections` or `destinations`. The totals and the series still include them.",
      },
    },
    {
      of: [Schema.DestinationMetrics],
      fields: {
        deleted: "True if the destination is gone. Its name is then null.",
        attempts: "How many attempts sent a request, failures and timeouts included.",
        p50_ms: "The median of their milliseconds, to within 2.5%.",
        p95_ms: "The 95th percentile of their milliseconds, to within 2.5%.",
      },
    },
    {
      of: [TenantMetrics],
      within: "metrics",
      fields: {
        ...TOTALS,
        endpoints: "The same figures for each endpoint.",
        truncated: "True if there was too much to count, so that the figures may be too low.",
      },
    },
    { of: [TenantMetrics], within: "metrics.endpoints", fields: OUTCOMES },
  ],
};
