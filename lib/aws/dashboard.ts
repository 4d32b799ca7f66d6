import { AlarmStatusWidget, Dashboard, GraphWidget, type IAlarm, type IMetric } from "aws-cdk-lib/aws-cloudwatch";
import type { Construct } from "constructs";
import { eachOf, ownMetric, PERIOD, type Watched } from "./signals.ts";

/** Its rows follow a webhook: in, queued, out. It stays within the 50 metrics of a free dashboard. */
export function newDashboard(scope: Construct, id: string, watched: Watched, alarms: IAlarm[]): Dashboard {
  const { api, queues, deadLetters, functions } = watched;
  const graph = (title: string, left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: 8, period: PERIOD });
  const counted = { statistic: "Sum", period: PERIOD };
  const percentiles = { p50: "p50", p99: "p99" };
  return new Dashboard(scope, id, {
    widgets: [
      [new AlarmStatusWidget({ title: "Alarms", alarms, width: 24, height: 2 })],
      [
        graph("Events", [ownMetric(watched, "EventsReceived"), ownMetric(watched, "RequestsQuarantined")]),
        graph("Requests", [api.metricCount(counted), api.metricClientError(counted), api.metricServerError(counted)]),
        graph(
          "Reply time",
          eachOf(percentiles, (statistic) => api.metricLatency({ statistic })),
        ),
      ],
      [
        graph(
          "Waiting messages",
          eachOf(queues, (queue) => queue.metricApproximateNumberOfMessagesVisible()),
        ),
        graph("Most overdue work", [ownMetric(watched, "OverdueSeconds", "Maximum")]),
        graph(
          "Dead letters",
          eachOf(deadLetters, (queue) => queue.metricApproximateNumberOfMessagesVisible()),
        ),
      ],
      [
        graph("Attempts", [ownMetric(watched, "AttemptsSucceeded"), ownMetric(watched, "AttemptsFailed")]),
        graph(
          "Attempt time",
          eachOf(percentiles, (statistic) => ownMetric(watched, "AttemptDuration", statistic)),
        ),
        graph("Faults", [ownMetric(watched, "Faults")]),
      ],
      [
        graph(
          "Lambda concurrency",
          eachOf(functions, (lambda) => lambda.metric("ConcurrentExecutions", { statistic: "Maximum" })),
        ),
        graph(
          "Lambda throttles",
          eachOf(functions, (lambda) => lambda.metricThrottles()),
        ),
        graph(
          "Lambda errors",
          eachOf(functions, (lambda) => lambda.metricErrors()),
        ),
      ],
    ],
  });
}
