import { SESv2Client, SESv2ServiceException, SendEmailCommand } from "@aws-sdk/client-sesv2";
import { chunks } from "../../core/platform/item.ts";
import { deadlineIn } from "../../core/platform/running-time.ts";
import type { Runtime } from "../../core/platform/runtime.ts";
import { NOTICE_TIMEOUT, type NoticeFailure } from "./notice.ts";

const THROTTLED = ["TooManyRequestsException", "LimitExceededException", "ThrottlingException"];

export interface Mail {
  to: string;
  /** Shown in place of any name in the deployment's sender. */
  fromName?: string;
  subject: string;
  text: string;
}

export class Mailer {
  readonly #runtime: Runtime;
  readonly #ses: SESv2Client;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#ses = runtime.awsClient("ses", SESv2Client);
  }

  /** One mail for each recipient, because SES refuses a whole mail for one address that it does not like. */
  async send({ to, fromName, subject, text }: Mail): Promise<NoticeFailure | undefined> {
    const { mailFrom = "" } = this.#runtime.settings;
    const command = new SendEmailCommand({
      FromEmailAddress: fromName ? renamed(mailFrom, fromName) : mailFrom,
      Destination: { ToAddresses: [to] },
      Content: {
        Simple: { Subject: { Data: subject, Charset: "UTF-8" }, Body: { Text: { Data: text, Charset: "UTF-8" } } },
      },
    });
    try {
      await this.#ses.send(command, { abortSignal: deadlineIn(NOTICE_TIMEOUT) });
      return undefined;
    } catch (error) {
      // Only the name: SES's message quotes the address.
      const { name } = error as Error;
      const isRefusal = error instanceof SESv2ServiceException && error.$fault === "client";
      return { reason: name, isFinal: isRefusal && !THROTTLED.includes(name) };
    }
  }
}

/** SES takes only ASCII here. Encoded words (RFC 2047) also keep a name from being read as an address. */
function renamed(sender: string, name: string): string {
  const words = chunks([...name], 11).map((part) => `=?UTF-8?B?${Buffer.from(part.join("")).toString("base64")}?=`);
  return `${words.join(" ")} <${/<(.*)>/.exec(sender)?.[1] ?? sender}>`;
}
