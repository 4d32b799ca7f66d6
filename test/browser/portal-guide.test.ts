import { expect, test } from "vitest";
import { blocksOf, openTerminal } from "../support/manual.ts";
import { reservePort } from "../support/port.ts";
import { startReceiver } from "../support/receiver.ts";
import { startApp } from "./support/app.ts";
import { FOR_TENANTS } from "./support/portal.ts";

test("docs/portal.md leads from nothing to an embedded portal that delivers", async () => {
  const { gateway, page, link, button, field, see } = await startApp(FOR_TENANTS);
  const receiver = await startReceiver();
  const port = await reservePort();
  const [setUp, site, publish] = blocksOf("docs/portal.md").map(({ code }) => code.replaceAll("8080", String(port)));
  const terminal = openTerminal(gateway.url);

  await terminal.run(setUp);
  terminal.write("site.mjs", site);
  await terminal.run("node site.mjs &");
  await expect.poll(() => fetch(`http://127.0.0.1:${port}`)).toMatchObject({ status: 200 });

  await page.goto(`http://127.0.0.1:${port}`);
  const frame = page.frameLocator("iframe").locator("body");
  await link("Add endpoint", frame).click();
  await field("URL", frame).fill(receiver.url);
  await button("Add endpoint", frame).click();
  await see("Endpoint added.", frame);
  await terminal.run(publish);
  expect(JSON.parse((await receiver.received(1))[0].text)).toMatchObject({ type: "invoice.paid", data: { id: 8 } });
  await see("Delivered", frame.getByRole("table"));
});
