import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { z } from "zod";
import { ALERTS } from "../../functions/api/reference/webhooks.ts";
import type { Gateway } from "../support/gateway.ts";
import { type Respond, startReceiver } from "../support/receiver.ts";
import { HMAC_SOURCE } from "../support/samples.ts";

/** The mail that the local host has written. */
export function mailOf({ dataDir }: Gateway) {
  const folder = join(dataDir, "mail");
  return (existsSync(folder) ? readdirSync(folder).sort() : []).map((name) => {
    const [head, text] = readFileSync(join(folder, name), "utf8").split("\r\n\r\n");
    return {
      from: /^From: (.*)/m.exec(head)[1],
      to: /^To: (.*)/m.exec(head)[1],
      subject: /^Subject: (.*)/m.exec(head)[1],
      text,
    };
  });
}

/** For tests in which deliveries die on the way, since that alert comes at a time of its own. */
export const isNotOfDeaths = ({ type, subject }) => type !== "delivery.dead" && !subject?.includes(" dead deliver");

/** A receiver, set as the alert webhook. */
export async function alertReceiver(api: Pick<Gateway, "call">, respond?: Respond) {
  const receiver = await startReceiver(respond);
  const { secret } = (await api.call("PUT", "/alert_webhook", { url: receiver.url })).body.alert_webhook;
  return Object.assign(receiver, { secret, alerts: () => receiver.texts().map(documentedAlert) });
}

/** Throws unless its data is as the API reference says. */
function documentedAlert(text: string) {
  const alert = JSON.parse(text);
  z.strictObject(ALERTS[alert.type].data).parse(alert.data);
  return alert;
}

/** Raises one alert, by sending an unsigned request to a new source. */
export async function raiseAlert(gateway: Gateway, name = "Shop") {
  const source = await gateway.source({ ...HMAC_SOURCE, name });
  expect((await gateway.ingest(source)).status).toBe(401);
  return source;
}

/** Waits until the one alert has been tried this often, and jumps past the wait that follows. */
export async function skipBackoff(gateway: Gateway, attempts: number) {
  const read = async () => (await gateway.stored.alerts())[0];
  const isPast = (alert) => alert?.owed?.every((notice) => notice.attempts >= attempts) && !alert.isLeased;
  await expect.poll(async () => isPast(await read())).toBe(true);
  const { overdueAt } = await read();
  if (overdueAt) gateway.clock.advanceTo(overdueAt + 1);
  await gateway.sweep();
}
