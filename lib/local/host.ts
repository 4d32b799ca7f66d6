/** The whole gateway in one process: the real handlers, on embedded services. */

import { createServer, type RequestListener } from "node:http";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { systemClock } from "../../functions/core/platform/clock.ts";
import { PAGE_SIZES } from "../../functions/core/platform/page-sizes.ts";
import { type Platform, resolveWithDns } from "../../functions/core/platform/platform.ts";
import { createRuntime, type Runtime } from "../../functions/core/platform/runtime.ts";
import type { Settings } from "../../functions/core/platform/settings.ts";
import { jsonLog } from "../../functions/core/platform/telemetry.ts";
import { findApiKey, newApiKey } from "../../functions/core/team/api-key-store.ts";
import { registerOperatorKey } from "../../functions/core/team/operator.ts";
import { Organisation } from "../../functions/core/team/organisation-store.ts";
import type { FunctionName } from "../topology.ts";
import { localClients } from "./access.ts";
import { startBackground } from "./background.ts";
import { apiGateway, failure, reply } from "./gateway.ts";
import { type Invoke, loadFunctions } from "./invoke.ts";
import { type Listening, listen } from "./listen.ts";
import { limitGarbage } from "./memory.ts";
import { type HostOptions, localUrl } from "./options.ts";
import { type Services, startServices } from "./services.ts";
import { StartupError } from "./startup-error.ts";
import { staticSite } from "./static-site.ts";

export interface Host {
  /** Where it listens. Links use `runtime.settings.appUrl`, which differs behind a tunnel. */
  url: string;
  /** Set on the one start that generated it. */
  newApiKey?: string;
  /** For the operator's own calls. */
  runtime: Runtime;
  services: Services;
  /** Open work gets `graceMs` to end. Whatever is cut off resumes after the next start. */
  stop(graceMs?: number): Promise<void>;
}

/** Lets an embedding program supply the clock, the log or the AWS clients of each function, and of the host itself. */
export type AdaptPlatform = (platform: Platform, user: FunctionName | "host") => Platform;

const GITHUB_SECRET_ID = "hookrail/github";

export async function startHost(options: HostOptions, adapt: AdaptPlatform = (platform) => platform): Promise<Host> {
  avoidRecompiling();
  const services = await startServices(options.dataDir);
  const [stopping, stopped] = [new AbortController(), new AbortController()];
  const busy = new Set<Promise<unknown>>();
  const unavailable: RequestListener = (_request, response) =>
    reply(response, failure(503, "unavailable", "Hookrail is starting or stopping. Try again."));
  let handle = unavailable;
  let front: Listening | undefined;

  async function stop(graceMs = 3000): Promise<void> {
    handle = unavailable;
    stopping.abort();
    // The moment after lets the last replies and acknowledgements out.
    const drained = Promise.allSettled(busy).then(() => setTimeout(50));
    await Promise.race([drained, setTimeout(graceMs, undefined, { ref: false })]);
    stopped.abort();
    await front?.stop();
    await services.stop();
  }

  try {
    limitGarbage(stopping.signal);
    const server = createServer((request, response) => handle(request, response));
    front = await listen(server, options.port, options.host).catch((error) => explainPort(error, options));
    const url = localUrl(options.host, front.port);
    const settings = settingsFor(options, services, url);
    const runtimeOf = (user: FunctionName | "host"): Runtime =>
      createRuntime(settings, adapt(localPlatform(user, options, services, stopped.signal), user));

    const runtime = runtimeOf("host");
    const generated = await ensureApiKey(runtime, options.apiKey);
    const invoke = loadFunctions(runtimeOf, busy);
    // While the disk is full a worker could only fail, and each sweep would queue its work once more.
    const invokeWorker: Invoke = async (name, event) => {
      await services.writable();
      stopped.signal.throwIfAborted();
      return invoke(name, event);
    };
    startBackground(services, runtime, invokeWorker, stopping.signal);
    handle = apiGateway(invoke, staticSite());
    return { url, newApiKey: generated, runtime, services, stop };
  } catch (error) {
    await stop(0);
    throw error;
  }
}

/**
 * Node 24's V8 optimises three `for...in` loops of the SDK and dynalite, throws the code away and starts over, without
 * end, as `node --trace-deopt` shows. Every item passes through them, so that costs a tenth of all CPU time. This turns
 * off the shortcut that is at fault. It holds only for functions that have not run yet.
 */
function avoidRecompiling(): void {
  if (process.versions.v8.startsWith("13.")) setFlagsFromString("--no-enable-enumerated-keyed-access-bytecode");
}

function settingsFor(options: HostOptions, services: Services, url: string): Settings {
  const { publicUrl = url, allowCidrs, tenantAllowCidrs, ownerEmail, mailFrom, github } = options;
  if (github) {
    const credentials = { client_id: github.clientId, client_secret: github.clientSecret };
    services.secrets.set(GITHUB_SECRET_ID, JSON.stringify(credentials));
  }
  return {
    ...services.settings,
    ingestUrl: publicUrl,
    appUrl: publicUrl,
    allowCidrs,
    tenantAllowCidrs,
    ownerEmail,
    mailFrom,
    github: github && { secretId: GITHUB_SECRET_ID, url: github.url, apiUrl: github.apiUrl },
  };
}

function localPlatform(name: string, options: HostOptions, services: Services, stopped: AbortSignal): Platform {
  return {
    clock: systemClock,
    log: jsonLog(name, options.logLevel),
    // CloudWatch metrics have no reader here.
    meter: { record() {}, flush() {} },
    pageSizes: PAGE_SIZES,
    resolveHost: resolveWithDns,
    awsClient: localClients(services.access, stopped),
  };
}

/** Registers the operator's key. If there is none and the organisation has no keys yet, makes one and gives it. */
async function ensureApiKey(runtime: Runtime, given: string | undefined): Promise<string | undefined> {
  await runtime.vault.unlock();
  const organisation = await Organisation.first(runtime);
  if (given) {
    if (!(await findApiKey(runtime, given))) await registerOperatorKey(organisation, given, "HOOKRAIL_API_KEY");
    return undefined;
  }
  const keys = await runtime.table.page(organisation.partition("keys"), { limit: 1 });
  if (keys.items.length > 0) return undefined;
  const key = newApiKey();
  await registerOperatorKey(organisation, key, "First key");
  return key;
}

function explainPort(error: NodeJS.ErrnoException, { host, port }: HostOptions): never {
  throw new StartupError(
    error.code === "EADDRINUSE"
      ? `Port ${port} on ${host} is already in use. Stop the program that has it, or choose another: PORT=${port + 1}.`
      : `Cannot listen on ${host}, port ${port} (${error.code}). Check HOST and PORT.`,
  );
}
