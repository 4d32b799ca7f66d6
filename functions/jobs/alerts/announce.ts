/**
 * The job that announces an alert. Its cursor lists the notices that are still owed: one for the webhook, and one for
 * each recipient of mail. A step sends one, so a crash can repeat one at most. A notice that fails is only logged. It
 * touches no connection, and so it can raise no alert.
 */
import type { Alert, AlertTask } from "../../core/alerts/alert.ts";
import { AlertWebhookStore } from "../../core/alerts/webhook-store.ts";
import { SECOND } from "../../core/platform/clock.ts";
import { isId } from "../../core/platform/ids.ts";
import { perInstance } from "../../core/platform/per-instance.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import type { Scope } from "../../core/platform/scope.ts";
import type { Project } from "../../core/project.ts";
import { Members } from "../../core/team/member-store.ts";
import { Organisation } from "../../core/team/organisation-store.ts";
import type { Job, Progress } from "../../core/work/job.ts";
import { Mailer } from "./mail.ts";
import { type Audience, afterAttempt, type Notice, type NoticeFailure } from "./notice.ts";
import { fileWithTenant, mayMailTenant, tenantMail } from "./tenant-mail.ts";
import { postAlert } from "./webhook.ts";
import { alertMail, wordAlert } from "./wording.ts";

const mailerOf = perInstance((runtime) => new Mailer(runtime));

export async function announce(owner: Project, { task, cursor }: Job<AlertTask>): Promise<Progress> {
  const { alert, follows } = task;
  const { runtime } = owner;
  const audience = await audienceOf(owner);
  const fields = { project_id: audience.project?.id, alert_id: alert.id, type: alert.type };
  if (cursor === undefined) {
    runtime.log.warn("alert", fields);
    await fileWithTenant(owner, alert);
    return owing(await noticesFor(owner, alert, audience), owner.now());
  }

  const [notice, ...rest]: Notice[] = JSON.parse(cursor);
  if (!notice) return {};
  const notBefore = follows && (await waitBehind(owner, follows, notice));
  if (notBefore) return owing([...rest, { ...notice, notBefore }], owner.now());

  const failure = await send(owner, alert, audience, notice);
  const again = afterAttempt(notice, failure, owner.now());
  logNotice(runtime, fields, notice, failure, again !== undefined);
  return owing(again ? [...rest, again] : rest, owner.now());
}

/** When to look again, if the earlier alert has still to reach this notice's receiver. */
async function waitBehind(owner: Project, earlierId: string, { to }: Notice): Promise<number | undefined> {
  const earlier = await owner.jobs.get(earlierId);
  if (earlier?.state !== "running") return undefined;
  // Without a cursor it has not listed its receivers yet.
  const owed: Notice[] = earlier.cursor ? JSON.parse(earlier.cursor) : [{ to }];
  const ahead = owed.find((each) => receiverOf(each.to) === receiverOf(to));
  return ahead && Math.max(ahead.notBefore ?? 0, owner.now()) + SECOND;
}

function receiverOf(to: Notice["to"]): string | undefined {
  return to === "tenant" ? to : to?.id;
}

async function send(
  owner: Project,
  alert: Alert,
  audience: Audience,
  { to }: Notice,
): Promise<NoticeFailure | undefined> {
  if (!to) return postAlert(alert, audience);
  const { runtime } = owner;
  const mail =
    to === "tenant"
      ? await tenantMail(owner, alert)
      : { to: to.email, ...alertMail(wordAlert(alert, audience.project, runtime.settings.appUrl)) };
  return mail ? mailerOf(runtime).send(mail) : { reason: "recipient_removed", isFinal: true };
}

function owing(notices: Notice[], now: number): Progress {
  const owed = notices.toSorted((a, b) => (a.notBefore ?? 0) - (b.notBefore ?? 0));
  const { notBefore = now } = owed[0] ?? {};
  return owed.length === 0 ? {} : { cursor: JSON.stringify(owed), notBefore: notBefore > now ? notBefore : undefined };
}

/** A test alert belongs to its organisation, and every other alert to a project. */
async function audienceOf({ runtime, id }: Scope): Promise<Audience> {
  const ofProject = isId("prj", id) ? await Organisation.ofProject(runtime, id) : undefined;
  const organisation = ofProject ?? new Organisation(runtime, id);
  return { organisation, project: await organisation.project(id) };
}

async function noticesFor(owner: Project, alert: Alert, { organisation }: Audience): Promise<Notice[]> {
  const webhook = await new AlertWebhookStore(organisation).get();
  const isMailed = organisation.runtime.settings.mailFrom !== undefined && alert.type !== "test";
  const recipients: Notice["to"][] = isMailed ? await new Members(organisation).alertRecipients() : [];
  if (isMailed && (await mayMailTenant(owner, alert))) recipients.push("tenant");
  return [...(webhook ? [{ attempts: 0 }] : []), ...recipients.map((to) => ({ to, attempts: 0 }))];
}

function logNotice(
  { log }: Runtime,
  fields: object,
  { to, attempts }: Notice,
  failure: NoticeFailure | undefined,
  willRetry: boolean,
): void {
  const line = {
    ...fields,
    channel: to ? "mail" : "webhook",
    user_id: receiverOf(to),
    attempt: attempts + 1,
  };
  if (!failure) log.info("alert sent", line);
  else log.warn(willRetry ? "alert attempt failed" : "alert dropped", { ...line, reason: failure.reason });
}
