/** The receivers that the manual shows or promises, given what the gateway really sends. */
import { Webhook } from "svix";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { commandsOf, fileOf, openTerminal } from "../support/manual.ts";
import { startReceiver } from "../support/receiver.ts";
import { outcomes, startTargets, wireTargets } from "../targets/support/emulators.ts";

test("the check of the signature takes a delivery, and refuses a changed one", async () => {
  const gateway = await startGateway();
  const { source, destination, receiver } = await gateway.wire();
  await gateway.send(source, { id: 7 });
  const [{ text, headers }] = await receiver.received(1);

  const terminal = openTerminal(gateway.url, { SIGNING_SECRET: destination.signing_secret });
  terminal.write("verify.mjs", fileOf("docs/delivery.md", "verify.mjs"));
  terminal.write(
    "receiver.mjs",
    `import { verify } from "./verify.mjs";
     const [text, headers] = ${JSON.stringify([text, headers])};
     console.log(verify(text, headers).id);
     try { verify(text + " ", headers) } catch { console.log("refused") }`,
  );
  expect(await terminal.run("node receiver.mjs")).toBe("7\nrefused\n");
});

test("the queue's consumer gets the exact bytes of text, binary and empty bodies", async () => {
  const gateway = await startGateway();
  const { sqs } = await startTargets();
  const source = await wireTargets(gateway, [sqs]);
  const script = fileOf("docs/aws-targets.md", "sqs.mjs").replace("export ", "return ");

  for (const body of [Buffer.from('{"name":"Zoë"}'), Buffer.from([0, 255]), Buffer.alloc(0)]) {
    await outcomes(gateway, await gateway.send(source, body), [sqs], { status: "succeeded" });
    const { labels } = (await sqs.consume()).at(-1);
    const record = {
      body: JSON.parse(sqs.front.requests.at(-1).text).MessageBody,
      messageAttributes: Object.fromEntries(
        Object.entries(labels).map(([name, stringValue]) => [name, { stringValue }]),
      ),
    };
    const handled = [];
    await new Function("handle", script)((...given) => handled.push(...given))({ Records: [record] });
    expect(handled).toEqual([expect.stringMatching(/^msg_/), body]);
  }
});

test("the move from Svix leaves a receiver that was written for Svix working", async () => {
  const gateway = await startGateway({ tenantAllowCidrs: ["127.0.0.0/8"] });
  const receiver = await startReceiver();
  const SECRET = `whsec_${Buffer.alloc(24, 251).toString("base64")}`;
  await openTerminal(gateway.url, { URL: receiver.url, SECRET }).run(commandsOf("docs/svix.md").join(""));

  const [{ text, headers }] = await receiver.received(1);
  expect(text).toBe('{"id": 7}');
  const svix = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("svix-")));
  expect(() => new Webhook(SECRET).verify(text, svix)).not.toThrow();
});
