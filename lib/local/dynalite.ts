/**
 * DynamoDB on disk: dynalite's checks and actions, without its server. This reaches into dynalite, so its version is
 * pinned.
 */
import { createRequire } from "node:module";
import { type JsonService, ServiceError } from "./calls.ts";
import "./dynalite-expressions.ts";
import { openStore, type Store } from "./dynalite-store.ts";
import { Gate } from "./gate.ts";

export interface Dynalite {
  call: JsonService;
  writable(): Promise<void>;
  stop(): Promise<void>;
}

interface Action {
  rules: { types: object; custom?: unknown };
  act(store: Store, input: object, done: (error: unknown, output: object) => void): void;
}

/** How dynalite refuses a call. */
interface Refusal {
  statusCode?: number;
  body?: { __type: string; message?: string; Message?: string };
}

const require = createRequire(import.meta.url);
const { checkValidations, toLowerFirst } = require("dynalite/validations");

const ACTIONS = new Map<string, Action>(
  [
    "BatchGetItem",
    "BatchWriteItem",
    "CreateTable",
    "DeleteItem",
    "DescribeTable",
    "GetItem",
    "ListTables",
    "PutItem",
    "Query",
    "Scan",
    "UpdateItem",
  ].map((name) => {
    const file = toLowerFirst(name);
    return [name, { rules: require(`dynalite/validations/${file}`), act: require(`dynalite/actions/${file}`) }];
  }),
);

export async function startDynalite(path: string, dataDir: string): Promise<Dynalite> {
  // The store must not close under a call, and a write must not rest on what was read before a reopening.
  const gate = new Gate();
  const { store, writer } = await openStore(path, dataDir, (work) => gate.exclusively(work));
  let isStopped = false;

  return {
    call: (name, input) =>
      gate.pass(async () => {
        const action = ACTIONS.get(name);
        if (!action) throw ServiceError.unknownAction(name);
        if (isStopped) throw new Error("The table has stopped");
        return perform(store, action, input).catch(rethrow);
      }),
    writable: () => writer.writable(),
    async stop() {
      isStopped = true;
      await writer.close();
    },
  };
}

/**
 * dynalite's server would first check the JSON type of each field. That is slow, and the SDK's serialiser ensures it.
 */
function perform(store: Store, { rules, act }: Action, input: object): Promise<object> {
  return new Promise((resolve, reject) => {
    checkValidations(input, rules.types, rules.custom, store);
    act(store, input, (error, output) => (error ? reject(error) : resolve(output)));
  });
}

function rethrow(error: Refusal): never {
  const { statusCode, body } = error;
  throw statusCode && body ? new ServiceError(statusCode, body.__type, body.message ?? body.Message ?? "") : error;
}
