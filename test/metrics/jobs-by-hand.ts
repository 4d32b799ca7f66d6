import { createRuntime } from "../../functions/core/platform/runtime.ts";
import { Project } from "../../functions/core/project.ts";
import { Organisation } from "../../functions/core/team/organisation-store.ts";
import { createHandler } from "../../functions/jobs/handler.ts";
import { lambdaContext } from "../../lib/local/invoke.ts";
import { type Interceptor, intercepted } from "../support/aws-calls.ts";
import { startGateway } from "../support/gateway.ts";
import { hanging } from "../support/interceptors.ts";

/** A gateway whose own `jobs` function never gets an answer, so that the test says when the real handler runs. */
export async function startWithJobsByHand(options = {}) {
  const gateway = await startGateway({ ...options, interceptors: [hanging(({ user }) => user === "jobs")] });
  const { runtime } = gateway.host;
  const [{ id }] = (await (await Organisation.first(runtime)).projects(undefined, 1)).items;

  /** One instance of the function, whose AWS calls pass through `interceptors`. */
  function jobs(...interceptors: Interceptor[]) {
    const awsClient = intercepted(runtime, "by hand", interceptors);
    const handler = createHandler(createRuntime(runtime.settings, { ...runtime, awsClient }));
    const invoke = (event) => handler(event, { ...lambdaContext("jobs"), getRemainingTimeInMillis: () => 0 });
    return {
      rollup: () => invoke({ tasks: ["rollup"] }),
      startPruning: () => invoke({ tasks: ["prune"] }),
      /** Runs the pruning job, as a wake-up on the jobs queue would. */
      async work() {
        const [{ pk, sk }] = await gateway.stored.pruningJobs();
        const eventSourceARN = runtime.settings.queues.jobs.arn;
        return invoke({ Records: [{ messageId: "1", body: JSON.stringify({ pk, sk }), eventSourceARN }] });
      },
    };
  }

  return {
    gateway,
    project: new Project(runtime, id),
    jobs,
    async rollUpAll() {
      gateway.clock.advance(13_000);
      while ((await gateway.stored.marks()).length > 0) await jobs().rollup();
    },
  };
}
