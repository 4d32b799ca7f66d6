import { MAX_ATTEMPTS, MAX_SCHEDULE_SECONDS, retryWaits } from "../../../core/config/retry-policy.ts";
import { UNHEALTHY_AFTER } from "../../../core/deliveries/health-store.ts";
import { MAX_DEPTH } from "../../../core/engine/bot-reply.ts";
import { BREAKER } from "../../../core/engine/health.ts";
import { PROBE_INTERVAL } from "../../../core/engine/lanes/hold.ts";
import { MAX_REPLY_BYTES } from "../../../core/http/exchange.ts";
import { MAX_BODY_BYTES } from "../../../core/message/body-view.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { SECOND } from "../../../core/platform/clock.ts";
import { PAGE_SIZES } from "../../../core/platform/page-sizes.ts";
import { PER_DESTINATION } from "../../../core/work/shares.ts";
import { RetryPolicyInput, ShownRetryPolicy } from "../../connections/retry-policy.ts";
import * as Schema from "../../connections/schema.ts";
import { MAX_ENV_BYTES, MAX_TRANSFORM_BYTES } from "../../connections/transform-schema.ts";
import { MAX_COUNTED, MAX_LISTED } from "../../overview/routes.ts";
import { OverviewReply } from "../../overview/schema.ts";
import { CONFIGURATION_KEY, LOOK_UP } from "../conventions.ts";
import { count, duration, listed, size, type Topic, values } from "../topic.ts";

const DEFAULT_WAITS = listed(retryWaits().map((seconds) => duration(seconds * SECOND)));

export const STATUS = values("Whether events are sent. It is active unless given.", {
  active: "Events are delivered.",
  paused: "New events get a `held` delivery, and unfinished deliveries are held when they fall due. Nothing is lost.",
  disabled: `New events get no delivery, and unfinished deliveries are cancelled. Making it active again sends nothing
    that arrived meanwhile, but a replay does.`,
});

export const HEALTH = {
  consecutive_failures:
    "How many attempts in a row have failed. Waiting for a limit, and faults of the gateway, do not count.",
  unhealthy_since: `Set once ${UNHEALTHY_AFTER} attempts in a row have failed, and cleared by a success.`,
};

export const connections: Topic = {
  title: "Connections",
  about: `A connection joins a source to a destination. It says which events go that way, what is done to them, and how
    they are retried.`,
  operations: {
    "GET /connections": "Gives the connections that match all of the filters, oldest first.",
    "POST /connections": `It gets events from now on. To send it earlier ones, call \`POST /events/bulk_replay\`. A
      source and a destination can be connected only once. Neither may be retiring, and the destination may not be a
      listener.`,
    "GET /connections/{id}": "Gives its settings and its health.",
    "PATCH /connections/{id}": `Disabling it, or changing its \`tenant\`, cancels its unfinished deliveries. With a new
      \`destination_id\` they follow, with their \`webhook-id\`, their retry times and their order, and the failure
      count starts again.

      Resuming sends the held deliveries one after another, in the order of their arrival. One that fails goes back to
      its retry policy, and new events wait for the backlog only if the connection is ordered.`,
    "DELETE /connections/{id}":
      "A request that is already being sent completes. The source, the destination and the events stay.",
    "POST /connections/{id}/activation": `It also works on a connection that is already active, to change how a backlog
      drains from the next delivery on. A new pause stops a drain at once.`,
    "POST /connections/{id}/pause": `The \`paused_reason\` becomes \`manual\`, so the gateway neither probes the
      connection nor resumes it. Saving \`"status": "paused"\` on one that is already paused would change nothing.`,
    "GET /connections/{id}/backlog": `Counting stops at ${count(PAGE_SIZES.backlog)}, or after some seconds.`,
    "GET /overview": "This is what the app's first page shows.",
  },
  schemas: [
    {
      of: [Schema.Connection, Schema.ConnectionCreate, Schema.ConnectionUpdate],
      about: "The way from one source to one destination.",
      fields: {
        ...HEALTH,
        key: CONFIGURATION_KEY,
        name: "What it is called in the app. Without one, it goes by the names of its source and its destination.",
        source_id: "The source whose events it gets. It never changes.",
        destination_id: "The destination that it sends to. It can change, except to or from a listener.",
        status: STATUS,
        paused_reason: values("Who paused it. Null unless it is paused.", {
          manual: "A person or an API call. It stays paused until it is resumed.",
          breaker: `The circuit breaker, after ${BREAKER.failures} failed attempts in a row that span at least
            ${duration(BREAKER.span)}. Every ${duration(PROBE_INTERVAL)} one held delivery is sent as a probe, and a
            success resumes the connection. Unless it is ordered, its backlog then drains in parallel: each success
            allows one more request at once, and each failure halves the number.`,
          gone: `A subscriber to an application's source answered 410. It is never probed, and stays paused until it is
            resumed. The delivery that got the 410 is held too, unless \`give_up_on\` lists it. On any other source's
            connection, a 410 is an ordinary failure.`,
        }),
        draining: "Set while held deliveries are going out after a pause: `in_order` for one at a time, or `parallel`.",
        routing_rule:
          "Only events that match this rule are delivered. Without one, all are. `Rule` explains its operators.",
        event_types: `Only events of these types are delivered. Each is exact, or ends in \`*\`, as \`invoice.*\` does.
          A batch matches if any of its items does. They are refused if the source gives its events no type, or if one
          matches none of an application's \`event_types\`.`,
        tenant: `The customer that it belongs to. It gets only events with the same tenant, also in retries and replays,
          and without one only events that have none. It is refused unless the source is an application's, or takes that
          tenant's bot replies.`,
        retry_policy: `When a failed delivery is tried again. Null is the default: after ${DEFAULT_WAITS}.
          \`RetryPolicy\` has the limits.`,
        ordering: `Sends events one at a time, in the order of their arrival. \`{}\` makes the whole connection one
          line. A failing event blocks its line until it succeeds or is dead. Replays, and retries of dead deliveries,
          join the end. Null, the default, sends in parallel. A change applies to events that arrive after it.`,
        "ordering.key": `Gives each value its own line: a header or, if the event has no such header, a body path.
          Events without it share one line.`,
        transformation: `JavaScript of up to ${size(MAX_TRANSFORM_BYTES)} that defines \`transform(request, env)\`,
          which reshapes the request for each attempt. Code that does not parse is refused. It reads as null for
          viewers.`,
        has_transformation: "Whether it has a transform, which viewers cannot tell from `transformation`.",
        transformation_env: `Secrets by name, up to ${size(MAX_ENV_BYTES)}, which the transform gets as \`env\`. Values
          read as \`${REDACTED}\`, and sending that back keeps one. Removing the transform removes them.`,
        refetch: `Before each attempt, fetches the current object from the provider's API and delivers that in place of
          the webhook's body. The source must verify its requests. An event that arrived unverified fails, and a test
          event is delivered as it is.

          The attempt fails with \`refetch_failed\` unless the provider answers 2xx in time, with a body that is not
          empty and at most ${size(MAX_BODY_BYTES)}. Redirects are not followed.`,
        "refetch.url": `What to \`GET\`. In its path and its query's values, \`{body.some.path}\` stands for one string,
          number or boolean of the event, percent-encoded. A value that is absent, empty, \`.\` or \`..\` fails the
          attempt. Viewers see only the origin.`,
        "refetch.headers": `Headers for that request, such as \`Authorization\`. Values read as \`${REDACTED}\`. Sending
          that back keeps one only while \`url\` stays the same.`,
        reply_source_id: `A source on which the destination's replies become events of the type \`bot.reply\`, with the
          tenant of the event that was answered. That takes a 2xx in \`text/plain\` or \`text/html\` that is not blank,
          of up to ${size(MAX_REPLY_BYTES)}. It skips that source's verification and dedupe, and is made once for each
          delivery. On an application's source, list \`bot.reply\` among the \`event_types\` so that connections can
          name it. A reply never goes to the destination that wrote it, and a chain ends after ${MAX_DEPTH}. Among AWS
          targets, only Lambda replies.`,
        listener: "True if it feeds `hookrail listen`.",
      },
    },
    {
      of: [ShownRetryPolicy, RetryPolicyInput],
      about: `When a failed delivery is tried again. Give a \`strategy\` with its two numbers, or a \`schedule\`, or
        neither for the default waits of ${DEFAULT_WAITS}. A policy has at most ${MAX_ATTEMPTS} attempts, and its waits
        add up to ${duration(MAX_SCHEDULE_SECONDS * SECOND)} or less. Each wait gains up to 10% at random, and
        \`Retry-After\` can lengthen it. After the last attempt, the delivery is dead.`,
      fields: {
        strategy: values("How the waits grow.", {
          linear: "Each is `interval`.",
          exponential: "The first is `interval`, and each later one is twice the one before.",
        }),
        interval: "The seconds before the first retry.",
        max_attempts: "How many attempts are made, the first included.",
        schedule: "The seconds before each retry, in place of a strategy.",
        give_up_on: `HTTP statuses after which a delivery is dead at once. They still count against the connection's
          health. Only HTTP and Lambda destinations take it.`,
      },
    },
    {
      of: [Schema.ConnectionQuery],
      fields: {
        ...LOOK_UP,
        q: `Only those with this text in their name, their tenant, or the name of their source or destination. Letter
          case is ignored.`,
        status: "Only those that are `active`, `paused` or `disabled`.",
        health: "`failing` gives those that the breaker or a 410 has paused, and active ones that are unhealthy.",
        source_id: "Only those of this source.",
        destination_id: "Only those to this destination.",
        tenant: "Only those of this tenant.",
      },
    },
    {
      of: [Schema.Activation],
      fields: {
        in_order: `False sends the held backlog with up to ${PER_DESTINATION} requests at once, within the destination's
          limits. An ordered connection still keeps each key's order. True sends one at a time. Without it, a resume is
          in order, and a drain that is under way goes on as it is.`,
      },
    },
    {
      of: [Schema.BacklogReply],
      within: "backlog",
      fields: {
        count: "How many of its deliveries are held, queued, being sent or waiting for a retry.",
        oldest_at: "When the oldest of their events arrived. Null if there are none.",
        truncated: "True if counting stopped early, so that there may be more.",
      },
    },
    {
      of: [OverviewReply],
      within: "overview",
      fields: {
        sources: "Whether the project has a source.",
        destinations: "Whether it has a destination.",
        connections: "Whether it has a connection.",
        troubled: `Up to ${MAX_LISTED} connections that need attention: failing ones, and then paused ones.`,
        failing: "How many connections are unhealthy, or paused by the breaker or a 410.",
        paused: "How many are paused, for any reason.",
        truncated: `True if more than ${MAX_COUNTED} need attention, so that the counts may be too low.`,
      },
    },
  ],
};
