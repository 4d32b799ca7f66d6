import type { Api } from "../../api/client.ts";
import { path } from "../../api/routes.ts";
import type { Connection } from "../../api/types.ts";

const CHANGES = {
  pause: ["POST", "/pause", {}],
  reactivate: ["POST", "/activation", {}],
  parallel: ["POST", "/activation", { in_order: false }],
  resume: ["PATCH", "", { status: "active" }],
  disable: ["PATCH", "", { status: "disabled" }],
} as const;

/** `shown` is the connection as the page has it. If a colleague has paused or disabled it since, that is not undone. */
export async function changeStatus(api: Api, shown: Connection, change: keyof typeof CHANGES): Promise<void> {
  const version = await api.version<Connection>(path("/connections/{id}", shown.id), "connection");
  const { status, paused_reason: reason } = version.record;
  const isUnseen = status !== shown.status || reason !== shown.paused_reason;
  const undoes = change !== "disable" && (status === "disabled" || (reason === "manual" && change !== "pause"));
  if (isUnseen && undoes) throw new Error(`Someone has ${status} this connection meanwhile, so nothing was changed.`);
  const [method, action, body] = CHANGES[change];
  await api.save(method, { ...version, route: version.route + action }, body);
}
