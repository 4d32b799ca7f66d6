import { expect, test } from "vitest";
import { mac } from "../providers/signing.ts";
import { startApp } from "./support/app.ts";
import { inspect } from "./support/looks.ts";

test("a provider is found by any of its names, and the picker says where its secret is", async () => {
  const { page, tab, field, see } = await startApp();
  await page.goto("/setup");
  await field("Find a provider").fill("whats app");
  await page.getByText("Stripe").waitFor({ state: "detached" });
  await page.getByText("Meta (Facebook").click();
  await see("Under App settings, Basic.");
  await inspect(tab, "provider-search");

  await page.goto("/sources/new");
  await field("Find a provider").fill("lemon-squeezy");
  await see("1 found.");
  expect(await field("Provider").locator("option").allInnerTexts()).toEqual([
    expect.stringMatching(/^None/),
    expect.stringMatching(/^Another sender/),
    "Lemon Squeezy",
  ]);
  await field("Find a provider").fill("plaid");
  await field("Provider").selectOption("plaid");
  await see("Its signature names no customer");
  await inspect(tab, "provider-notes");
});

test("the quarantine page names the setting behind a mismatch, which the form then changes", async () => {
  const { gateway, page, tab, link, button, field, see, heading } = await startApp();
  const source = await gateway.source({ verification_secret: "c2VjcmV0", verification_header: "X-Sign" });
  const send = () => gateway.ingest(source, "{}", { headers: { "x-sign": mac("secret", "{}") } });
  await send();
  const [{ id }] = await gateway.all("/quarantined_webhooks");
  await page.goto(`/quarantine/${id}`);
  await see("the secret written as base64");
  await see("HMAC-SHA256, in hex");
  await inspect(tab, "signature-check");

  await link("Edit the source").click();
  await field("The secret is written as").selectOption("base64");
  await field("Reply's body").fill("[accepted]");
  await button("Save").click();
  await heading("Source");
  await page.goto(`/quarantine/${id}`);
  await see("It passes now.");
  expect(await send()).toMatchObject({ status: 200, text: "[accepted]" });
});
