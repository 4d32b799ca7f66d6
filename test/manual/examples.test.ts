/** Runs each page's commands from their very text, in a shell that has been through "Your first webhook". */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { writeRunFile } from "../../lib/local/run-file.ts";
import { startGateway } from "../support/gateway.ts";
import { blocksOf, commandsOf, openTerminal, PAGES } from "../support/manual.ts";
import { reservePort } from "../support/port.ts";

/** What the reader must get to see on each page, from the replies or from the receiver. */
const PRINTS = {
  "docs/api.md": ['"events":[]'],
  "docs/aws-targets.md": ['"type":"sqs"'],
  "docs/cli.md": ["Listening to Demo", "evt_"],
  "docs/configuration.md": ["stripe-billing"],
  "docs/delivery.md": ["whsec_", '"type":"oauth2"', '"max_concurrency":5', '"key":"data.object.customer"'],
  "docs/first-webhook.md": ['{"id": 1042, "hello": "world"}'],
  "docs/monitoring.md": ['"size":30', '"series":[', '"type":"test"', '"days":90'],
  "docs/providers.md": ['"provider":"stripe"', "evt_"],
  "docs/publishing.md": ['"tenant":"customer-42"', '"job":{'],
  "docs/receiving.md": ['{"id": 1}', '{"id": 2}', '"provider":"github"'],
  "docs/retries.md": ['"give_up_on":[400,410]', '"enqueued":1', '"backlog":{'],
  "docs/routing.md": ['"matches":true'],
  "docs/teams.md": ["/login", '"key":"hr_', '"action":"source.create"'],
  "docs/transforms.md": [String.raw`{\"order\":1042}`, '"format":"slack"'],
};

/** These need more setting up, and have tests of their own beside this one or among the browser tests. */
const RUN_ELSEWHERE = ["docs/incidents.md", "docs/portal.md", "docs/svix.md"];

/** The package tests run `npm start` and synthesise the stack. The rest needs an AWS account. */
const INSTALLS_OR_DEPLOYS = ["README.md", "docs/deploy.md"];

test("no page has commands that nothing checks", () => {
  const withCommands = PAGES.filter((page) => commandsOf(page).length > 0);
  expect(withCommands.sort()).toEqual([...Object.keys(PRINTS), ...RUN_ELSEWHERE, ...INSTALLS_OR_DEPLOYS].sort());
  for (const commands of INSTALLS_OR_DEPLOYS.flatMap(commandsOf)) execFileSync("bash", ["-n"], { input: commands });
});

test.each(Object.entries(PRINTS))("the examples of %s do what it says", async (page, expected) => {
  const gateway = await startGateway();
  const { services, runtime } = gateway.host;
  await writeRunFile(gateway.dataDir, { access: services.access, settings: runtime.settings });
  const terminal = openTerminal(gateway.url, { HOOKRAIL_DATA_DIR: gateway.dataDir });
  const port = await reservePort();

  async function follow(page: string) {
    for (const { language, title, code } of blocksOf(page)) {
      if (title) terminal.write(title, code);
      if (language !== "sh") continue;
      // `listen` runs until it is stopped, so a reader gives it a terminal of its own.
      await terminal.run(
        code
          .replaceAll(":4000", `:${port}`)
          .replace("(4000", `(${port}`)
          .replace(/.* listen .*/, "$& &"),
      );
    }
  }

  await follow("docs/first-webhook.md");
  await expect.poll(() => gateway.all("/events?status=delivered")).toHaveLength(1);
  const start = page === "docs/first-webhook.md" ? 0 : terminal.printed().length;
  if (start) await follow(page);
  for (const text of expected) await expect.poll(() => terminal.printed().slice(start)).toContain(text);
});
