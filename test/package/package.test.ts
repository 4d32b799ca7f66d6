/** Installs Hookrail in an empty project elsewhere, and uses it there. Needs the npm registry. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../lib/aws/assets.ts";
import { API_KEY, client } from "../support/client.ts";
import { blocksOf, fileOf, PAGES } from "../support/manual.ts";

const project = mkdtempSync(join(tmpdir(), "hookrail-user-"));
const command = join(project, "node_modules/.bin/hookrail");
const run = (file: string, args: string[], cwd = project) => promisify(execFile)(file, args, { cwd });
const write = (name: string, text: string) => writeFileSync(join(project, name), text);

const ORIGINS = {
  async tarball() {
    const { stdout } = await run("npm", ["pack", "--silent", "--pack-destination", project], PACKAGE_ROOT);
    return `./${stdout.trim()}`;
  },

  /** A new repository of the files as they are now, committed or not. */
  async git() {
    const repository = join(project, "hookrail.git");
    await run("git", ["init", "--quiet", "--bare", repository]);
    const git = (...args: string[]) => run("git", ["--git-dir", repository, "--work-tree", ".", ...args], PACKAGE_ROOT);
    await git("add", "--all");
    await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Test");
    return `git+${pathToFileURL(repository)}`;
  },
};

beforeAll(async () => {
  write("package.json", "{}");
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", await ORIGINS[inject("origin")]()]);
});

afterAll(() => rmSync(project, { recursive: true, force: true }));

async function startInstalled() {
  const env = { PATH: process.env.PATH, PORT: "0", HOOKRAIL_API_KEY: API_KEY };
  const child = spawn(command, ["start"], { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  await expect.poll(() => output).toContain("curl ");
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(output);
  return url;
}

test("brings none of the packages that build the app, run the tests or serve a clone", () => {
  const unwanted = ["react", "vite", "@hookrail", "vitest", "typescript", "aws-cdk", "node"];
  expect(unwanted.filter((name) => existsSync(join(project, "node_modules", name)))).toEqual([]);
});

test("runs the gateway with its admin app and its sandbox", async () => {
  const url = await startInstalled();
  expect((await fetch(`${url}/portal.js`)).headers.get("content-type")).toContain("javascript");
  const page = await (await fetch(`${url}/events`)).text();
  const script = await fetch(url + /src="(\/assets\/[^"]+\.js)"/.exec(page)[1]);
  expect([script.status, script.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);

  const api = client(() => url);
  const transformation = "function transform({ body }) { return { body: { doubled: body.n * 2 } } }";
  const { source, receiver } = await api.wire({ connection: { transformation } });
  await api.send(source, { n: 21 });
  expect(await receiver.received(1)).toMatchObject([{ text: '{"doubled":42}' }]);
});

test("offers the client with its types, and the manual's example runs", async () => {
  write("example.mts", fileOf("docs/api.md", "client.mts"));
  write(
    "mistakes.mts",
    `import { Client, type Source } from "hookrail/client";
     declare global { const process: { env: Record<string, string | undefined> } }
     const client = new Client({ url: "localhost" });
     const { source }: { source: Source } = await client.call("GET /sources/{id}", { path: { id: "a" } });
     await client.call("GET /sources");
     // @ts-expect-error No such path.
     await client.call("GET /sorces");
     // @ts-expect-error It needs its id.
     await client.call("GET /sources/{id}");
     // @ts-expect-error No such field.
     await client.call("POST /sources", { body: { name: source.name, nmae: "" } });
     // @ts-expect-error No such operator.
     await client.call("GET /events", { query: { rule: { body: { n: { $above: 1 } } } } });
     // @ts-expect-error An event has no name.
     for await (const event of client.list("/events")) event.name;`,
  );
  const tsc = join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc");
  const settings = ["--strict", "--exactOptionalPropertyTypes", "--module", "nodenext"];
  await run(process.execPath, [tsc, ...settings, "example.mts", "mistakes.mts"]).catch(({ stdout }) =>
    expect.fail(stdout),
  );
  expect(readFileSync(join(project, "node_modules/hookrail/dist/client/index.mjs"), "utf8")).not.toMatch(/^import /m);

  const options = { cwd: project, env: { HOOKRAIL_URL: await startInstalled(), HOOKRAIL_API_KEY: API_KEY } };
  const { stdout } = await promisify(execFile)(process.execPath, ["example.mjs"], options);
  expect(stdout).toBe("order.paid\ndone\nvalidation_failed must not be empty\n");
  // The data folder also holds the event of the test before.
  const exporting = [command, "events", "export", "--type", "order.paid"];
  const listed = await promisify(execFile)(process.execPath, exporting, options);
  expect(JSON.parse(listed.stdout).body).toContain('{"order":9007199254740993}');
});

test("the manual's CDK apps type-check and synthesise", async () => {
  const apps = PAGES.flatMap(blocksOf).filter(({ language, title }) => language === "ts" && title !== "client.mts");
  const names = apps.map(({ title }) => `manual-${title}`);
  for (const [index, { code }] of apps.entries()) write(names[index], code);
  const tsc = join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc");
  await run(process.execPath, [tsc, "--strict", "--skipLibCheck", "--module", "nodenext", ...names]);

  const templates = [];
  for (const name of names) {
    // With this variable, as under `cdk`, an app synthesises when it ends.
    const env = { CDK_OUTDIR: join(project, `${name}.out`) };
    await promisify(execFile)(process.execPath, [name.replace(".mts", ".mjs")], { cwd: project, env });
    templates.push(readFileSync(join(env.CDK_OUTDIR, "Webhooks.template.json"), "utf8"));
  }
  expect(templates).toEqual(
    ["role/webhooks", "invoice.*", "ops@example.com"].map((text) => expect.stringContaining(text)),
  );
});

test("explains that an old Node is too old", async () => {
  const old = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.19.0"})';
  await expect(run(process.execPath, ["--import", old, command, "start"])).rejects.toMatchObject({
    code: 1,
    stderr: "Hookrail needs Node 24.6 or later, and this is Node 20.19.0.\n",
  });
});

test.each(["mts", "cts"])("type-checks and synthesises in a user's .%s CDK app, without esbuild", async (extension) => {
  expect(existsSync(join(project, "node_modules/esbuild"))).toBe(false);
  write(
    `app.${extension}`,
    `import { App, Stack } from "aws-cdk-lib";
     import { Secret } from "aws-cdk-lib/aws-secretsmanager";
     import { Queue } from "aws-cdk-lib/aws-sqs";
     import { type GrantOptions, Hookrail, type HookrailProps } from "hookrail";
     const isTyped: HookrailProps["workerConcurrency"] extends number | undefined ? true : never = true;
     const app = new App({ outdir: "cdk.out", context: { vpc: "their own" } });
     const payments = new Stack(app, "Payments");
     const hookrail = new Hookrail(payments, "Webhooks", { ownerEmail: "ada@example.com" });
     const options: GrantOptions = { projects: ["prj_0123456789abcdef"] };
     const arn: string = hookrail.grantTarget(new Queue(payments, "Orders"), options);
     // @ts-expect-error An app is no target.
     const wrong = () => hookrail.grantTarget(app);
     const secret = Secret.fromSecretNameV2(payments, "Secret", "stripe/webhook");
     const stripe = hookrail.addSource("stripe", { provider: "stripe", verification_secret: secret });
     const invoices = hookrail.addDestination("invoices", { target: new Queue(payments, "Invoices") });
     hookrail.connect(stripe, invoices, { event_types: ["invoice.*"], retry_policy: { schedule: [5] } });
     const url: string = stripe.url;
     // @ts-expect-error A secret is never text.
     const plain = () => hookrail.addSource("plain", { verification_secret: "whsec_1" });
     // @ts-expect-error The props follow the API's settings.
     const unknown = () => hookrail.connect(stripe, invoices, { retry_policy: { strategy: "random" } });
     new Hookrail(new Stack(app, "NewAccount"), "Webhooks", { cloudFront: false });
     if (isTyped) app.synth();`,
  );
  const tsc = join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc");
  await run(process.execPath, [tsc, "--strict", "--skipLibCheck", "--module", "nodenext", `app.${extension}`]);
  await run(process.execPath, [`app.${extension.replace("t", "j")}`]);

  const read = (name: string) => JSON.parse(readFileSync(join(project, "cdk.out", name), "utf8"));
  expect(Object.keys(read("Payments.template.json").Outputs)).toEqual(expect.arrayContaining(["IngestUrl", "AppUrl"]));
  expect(JSON.stringify(read("Payments.template.json"))).toContain("prj_0123456789abcdef");
  const assets = Object.values(read("Payments.assets.json").files).map(({ source }) =>
    join(project, "cdk.out", source.path),
  );
  const holding = (file: string) => assets.filter((asset) => existsSync(join(asset, file))).length;
  expect(["handler.mjs", "worker.mjs", "index.html"].map(holding)).toEqual([5, 3, 1]);
  expect(JSON.stringify(read("Payments.template.json"))).toContain("Custom::HookrailConfiguration");
});
