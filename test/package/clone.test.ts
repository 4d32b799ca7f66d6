/** Follows the README in a fresh copy of the repository, on the machine's own Node. Needs the npm registry. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../lib/aws/assets.ts";
import lock from "../../package-lock.json" with { type: "json" };
import { API_KEY, client } from "../support/client.ts";
import { temporaryFolder } from "../support/folder.ts";

const exec = promisify(execFile);
const PATH = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
const env = { ...process.env, PATH: PATH.join(delimiter), PORT: "0", HOOKRAIL_API_KEY: API_KEY };

async function freshClone() {
  const cwd = temporaryFolder();
  const { stdout } = await exec("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: PACKAGE_ROOT });
  for (const file of stdout.split("\0")) {
    if (file && existsSync(join(PACKAGE_ROOT, file))) cpSync(join(PACKAGE_ROOT, file), join(cwd, file));
  }
  const run = (command: string) => exec("sh", ["-c", command], { cwd, env });
  const has = (name: string) => existsSync(join(cwd, "node_modules", name, "package.json"));

  /** In a process group of its own, which `stop` signals as a terminal does. */
  function start() {
    const child = spawn("npm", ["start"], { cwd, env, detached: true });
    const closed = once(child, "close");
    const chunks = [];
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => chunks.push(text));
    async function stop(signal = "SIGINT") {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      await closed;
    }
    onTestFinished(() => stop("SIGKILL"));
    async function ready() {
      await expect
        .poll(() => child.exitCode !== null || chunks.join("").includes("curl "), { timeout: 400_000 })
        .toBe(true);
      const output = chunks.join("");
      expect(output).toContain("Sign in with this link");
      return { output, url: /running at (http:[^\s,]+)/.exec(output)[1] };
    }
    return { ready, stop };
  }
  return { cwd, run, has, start };
}

test("npm start installs only what it needs, and the README's other commands add the rest", async () => {
  const { cwd, run, has, start } = await freshClone();

  const killed = start();
  await expect.poll(() => has("@aws-sdk/client-s3"), { timeout: 300_000 }).toBe(true);
  await killed.stop("SIGKILL");

  const first = start();
  const { url, output } = await first.ready();
  expect(output).toMatch(/Installing the packages.*\n {2}\d+ of \d+ packages.*Installed in \d+ s/s);
  expect(output).not.toContain("npm warn");
  expect(["aws-cdk-lib", "vitest", "typescript", "esbuild"].filter(has)).toEqual([]);
  expect(Number.parseInt((await run("du -sm node_modules")).stdout, 10)).toBeLessThan(460);
  expect(await (await fetch(`${url}/events`)).text()).toContain("/assets/");
  const api = client(() => url);
  const { source, receiver } = await api.wire();
  const id = await api.send(source, { n: 1 });
  await receiver.received(1);
  expect((await run(`npx hookrail events list --url ${url}`)).stdout).toContain(id);

  // Both want the dev dependencies at once.
  const [, tested] = await Promise.all([run("npx cdk synth --quiet"), run("npm test -- test/local/static-site")]);
  expect(existsSync(join(cwd, "cdk.out/Hookrail.template.json"))).toBe(true);
  expect(tested.stdout).toContain("passed");

  // The gateway has run all along, and loads the sandbox only now.
  const transformation = "function transform({ body }) { return { body: { doubled: body.n * 2 } } }";
  const transforming = await api.wire({ connection: { transformation } });
  await api.send(transforming.source, { n: 21 });
  expect(await transforming.receiver.received(1)).toMatchObject([{ text: '{"doubled":42}' }]);
  await first.stop();

  const second = start();
  expect((await second.ready()).output).not.toMatch(/Installing|Building/);
  await second.stop();

  // As after a `git pull` that asks for another version.
  const record = join(cwd, "node_modules/.package-lock.json");
  const installed = JSON.parse(readFileSync(record, "utf8"));
  installed.packages["node_modules/commander"].version = "1.0.0";
  writeFileSync(record, JSON.stringify(installed));
  writeFileSync(join(cwd, "node_modules/commander/index.js"), "throw new Error('outdated');");
  expect((await run("npx hookrail --version")).stdout).toBe(`${lock.version}\n`);
  expect(has("vitest")).toBe(true);
  expect(JSON.parse(readFileSync(join(cwd, "package-lock.json"), "utf8"))).toEqual(lock);
}, 900_000);

test("the lock names no registry, and has each native package for Linux and macOS on x64 and arm64", () => {
  const packages = Object.entries(lock.packages);
  expect(packages.filter(([, { resolved, link }]) => resolved && !link)).toEqual([]);
  const native = packages.map(([folder]) => folder).filter((folder) => /linux-arm64(-gnu)?$/.test(folder));
  const others = native.flatMap((folder) => [
    folder.replace("arm64", "x64"),
    ...["darwin-arm64", "darwin-x64"].map((platform) => folder.replace(/linux-arm64.*/, platform)),
  ]);
  expect(native.length).toBeGreaterThan(0);
  expect(others.filter((folder) => !(folder in lock.packages))).toEqual([]);
});
