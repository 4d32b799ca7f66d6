/**
 * Names an operation after its method and path: `GET /sources` is `listSources`, `GET /destinations/{id}/secret` is
 * `getDestinationSecret`, and `POST /events/bulk_retry` is `bulkRetryEvents`. Generated clients make methods of these
 * names, so one that has been released must not change.
 */
import type { Route } from "../http/route.ts";

const VERBS: Record<string, string> = { GET: "get", POST: "create", PATCH: "update", PUT: "put", DELETE: "delete" };

/** A POST to one of these does something to what comes before it in the path. */
const ACTIONS: Record<string, string> = {
  activation: "activate",
  cancellations: "cancel",
  handover: "hand_over",
  lookup: "look_up",
  pause: "pause",
  release: "release",
  replay: "replay",
  retries: "retry",
  rotation: "rotate",
  test: "test",
};

/** Where the rule would mislead. */
const EXCEPTIONS: Record<string, string> = {
  "POST /sources/{id}/events": "publishEvent",
  "POST /sources/{id}/rule_preview": "previewRule",
  "POST /sources/{id}/transformation_preview": "previewSourceTransformation",
  "POST /connections/{id}/transformation_preview": "previewConnectionTransformation",
  "POST /events/{id}/cancellations": "cancelEventDeliveries",
  "DELETE /events/{id}": "eraseEvent",
  "DELETE /jobs/{id}": "stopJob",
  "DELETE /tenants/{id}": "eraseTenant",
  "PUT /configuration": "applyConfiguration",
  "POST /listeners/{id}/renewals": "renewListenerClaim",
  "POST /listeners/{id}/releases": "releaseListenerClaim",
  "GET /sign_in": "getSignInMethods",
  "POST /organisation/ownership_transfer": "transferOwnership",
  "DELETE /organisation/membership": "leaveOrganisation",
};

export function operationId(method: string, { path, reply }: Route): string {
  const exception = EXCEPTIONS[`${method} ${path}`];
  if (exception) return exception;

  const segments = path.split("/").slice(1);
  const isId = (segment = ""): boolean => segment.startsWith("{");
  const nouns = segments.flatMap((each, index) =>
    isId(each) ? [] : isId(segments[index + 1]) ? singular(each) : each,
  );
  const [last = "", before] = [nouns.at(-1), nouns.slice(0, -1)];
  if (method !== "POST") {
    const isList = "next_cursor" in ((reply as { shape?: object } | undefined)?.shape ?? {});
    return camelCase([isList && method === "GET" ? "list" : (VERBS[method] ?? method), ...nouns]);
  }
  if (last.startsWith("bulk_")) return camelCase([last, ...before]);
  const action = ACTIONS[last];
  return camelCase(action ? [action, ...before.map(singular)] : ["create", ...before, singular(last)]);
}

export function singular(noun: string): string {
  return noun.replace(/ies$/, "y").replace(/(?<!s)s$/, "");
}

function camelCase(words: string[]): string {
  return words.join("_").replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
}
