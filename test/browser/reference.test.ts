import { expect, test } from "vitest";
import { startApp } from "./support/app.ts";

test("the reference finds a call however it is written or by what it says, and its links open their entries", async () => {
  const { gateway, page, link, go, field, button, see, main, clipboard } = await startApp();
  await go("API reference");
  for (const [typed, summary] of [
    ["POST /sources", "Create a source"],
    [" post   /api/v1/sources ", "Create a source"],
    ["GET /events/:id/body", "Download an event's exact bytes"],
    ["verification_topic_arns", "Change a source"],
  ]) {
    await field("Find a call").fill(typed);
    await see(summary, main);
    await expect.poll(() => main.getByText("List deliveries").count()).toBe(0);
  }
  await button("Copy example command").click();
  expect(await clipboard()).toContain(`curl ${gateway.url}/api/v1/events`);

  await page.goto(`${gateway.url}/reference#createConnection`);
  await see("A source and a destination can be connected only once", main);
  await link("Rule", main).first().click();
  const operator = main.getByText("It has a match for a pattern in RE2 syntax");
  await expect.poll(async () => (await operator.boundingBox()).y).toBeLessThan(page.viewportSize().height);
  expect(page.url()).toMatch(/#Rule$/);
});
