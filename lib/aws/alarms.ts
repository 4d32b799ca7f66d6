import { Stack } from "aws-cdk-lib";
import { Alarm, ComparisonOperator, type IMetric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Construct } from "constructs";
import type { HookrailProps } from "./props.ts";
import { eachOf, ownMetric, PERIOD, total, type Watched } from "./signals.ts";

interface Rule {
  /** Also the heading of its section in the runbook. */
  title: string;
  meaning: string;
  metric: IMetric;
  above: number;
  /** In how many of the last five minutes. */
  minutes: number;
  silenceIsBad?: true;
}

function rules(watched: Watched): Rule[] {
  const deadLetters = eachOf(watched.deadLetters, (queue) => queue.metricApproximateNumberOfMessagesVisible());
  const crashes = eachOf(watched.functions, (lambda) => lambda.metricErrors());
  return [
    {
      title: "Dead letters",
      meaning: "A message or a schedule failed repeatedly.",
      metric: total("Dead letters", deadLetters),
      above: 0,
      minutes: 1,
    },
    {
      title: "Overdue work",
      meaning: "Work is over five minutes late, or the sweeper has stopped.",
      metric: ownMetric(watched, "OverdueSeconds", "Maximum"),
      above: 300,
      minutes: 5,
      silenceIsBad: true,
    },
    {
      title: "Server errors",
      meaning: "Ingest or the API answered 5xx. A refused webhook is not stored.",
      metric: watched.api.metricServerError({ statistic: "Sum", period: PERIOD }),
      above: 0,
      minutes: 1,
    },
    {
      title: "Faults",
      meaning: "Hookrail's own code or its AWS calls keep failing.",
      // A function that times out or runs out of memory records nothing itself.
      metric: total("Faults", [ownMetric(watched, "Faults"), ...crashes]),
      above: 0,
      minutes: 2,
    },
  ];
}

/** Alarms about Hookrail itself. A failing destination is its owner's business, and causes an alert instead. */
export class Alarms extends Construct {
  readonly topic: Topic;
  readonly all: Alarm[];

  constructor(scope: Construct, id: string, config: HookrailProps, watched: Watched) {
    super(scope, id);
    const { alarmEmail, runbookUrl = "docs/runbook.md" } = config;
    this.topic = new Topic(this, "Topic", { displayName: "Hookrail alarms", enforceSSL: true });
    // Requiring TLS replaces the topic's default policy, which is what would have let alarms publish.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    if (alarmEmail) this.topic.addSubscription(new EmailSubscription(alarmEmail));

    this.all = rules(watched).map(({ title, meaning, metric, above, minutes, silenceIsBad }) => {
      const alarm = new Alarm(this, title, {
        alarmDescription: `${title}: ${meaning} See ${runbookUrl}#${title.toLowerCase().replaceAll(" ", "-")}`,
        metric,
        comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
        threshold: above,
        evaluationPeriods: 5,
        datapointsToAlarm: minutes,
        treatMissingData: silenceIsBad ? TreatMissingData.BREACHING : TreatMissingData.NOT_BREACHING,
      });
      alarm.addAlarmAction(new SnsAction(this.topic));
      alarm.addOkAction(new SnsAction(this.topic));
      return alarm;
    });
  }
}
